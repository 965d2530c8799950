from . import Seam
from .shell import IS_INTERRUPTED

_OPERATIONS = "tools.file_operations"
_MODULES = ("tools.file_operations_common", _OPERATIONS)

SEARCH = Seam(
    _OPERATIONS,
    "ShellFileOperations.search",
    ("pattern", "path", "target", "file_glob", "limit", "offset", "output_mode", "context"),
    newer_params=("order",),
)
EXPAND_PATH = Seam(_OPERATIONS, "ShellFileOperations._expand_path", ("path",))
SEARCH_RESULT = Seam(_MODULES, "SearchResult")
SEARCH_MATCH = Seam(_MODULES, "SearchMatch")
PAGINATION = Seam(_MODULES, "normalize_search_pagination", ("offset", "limit"))
SPANS_LINES = Seam(("tools.file_operations_search", _OPERATIONS), "_pattern_has_regex_newline", ("pattern",))
ALWAYS = (SEARCH, EXPAND_PATH, SEARCH_RESULT, SEARCH_MATCH, PAGINATION, SPANS_LINES, IS_INTERRUPTED)

# Newer releases have these, which ShellFileOperations inherits from SearchMixin.
NO_MATCH_HINT = Seam(_OPERATIONS, "ShellFileOperations._zero_match_probe", ("pattern", "path", "file_glob"))
RUN_RG = Seam(
    _OPERATIONS,
    "ShellFileOperations._run_rg_bounded",
    ("words", "fetch_limit", "timeout"),
    newer_params=("merge_stderr", "native_ok", "shell_prefix"),
)
EXECUTE_RESULT = Seam(_MODULES, "ExecuteResult")
PROTECTED_FOLDERS = Seam(_OPERATIONS, "ShellFileOperations._macos_search_exclusions", ("path",))
