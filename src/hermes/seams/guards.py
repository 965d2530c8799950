"""The guards lane needs only the config loaders. Of the rest, it shares those that this Hermes has."""

from . import Seam

# For the same arguments these give the same answer, unless paths or files change in between.
REPEATED = (
    Seam("tools.file_tools", "_resolve_path_for_task"),
    Seam(("tools.file_tools_paths", "tools.file_tools"), "_resolve_base_dir"),
    Seam(("tools.file_tools_paths", "tools.file_tools"), "_uses_container_paths"),
    Seam("tools.file_tools", "_search_result_read_block_error"),
    Seam("tools.file_tools", "redact_sensitive_text"),
    Seam("tools.file_operations", "get_write_denied_error"),
    Seam("agent.coding_context", "project_facts_for"),
)
# The folders under which the blocked files lie.
HERMES_FOLDERS = (
    Seam("agent.file_safety", "_hermes_home_path", ()),
    Seam("agent.file_safety", "_hermes_root_path", ()),
)
CHECK_LINT = Seam("tools.file_operations", "ShellFileOperations._check_lint", ("path", "content"))
OPEN_EVIDENCE = Seam("agent.verification_evidence", "_connect", ())
EVIDENCE_PATH = Seam("agent.verification_evidence", "_db_path", ())

LOAD_CONFIG = Seam("hermes_cli.config", "load_config", ())
READ_CONFIG = Seam("hermes_cli.config", "load_config_readonly", ())

# Python's own, on which every check of a path rests.
REAL_PATH = Seam("posixpath", "realpath")
RESOLVE = Seam("pathlib", "Path.resolve")
