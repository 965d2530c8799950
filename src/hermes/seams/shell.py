"""What the shell lane touches. Where two modules are named, the first is the newer place."""

from typing import Any

from . import Seam

_LOCAL = "tools.environments.local"
_BASE = "tools.environments.base"
_OUTPUT = "tools.environments.base_output"
_TERMINAL = "tools.terminal_tool"

LOCAL_ENVIRONMENT = Seam(_LOCAL, "LocalEnvironment")
EXECUTE = Seam(
    _LOCAL,
    "LocalEnvironment.execute",
    ("command", "cwd", "timeout", "stdin_data", "rewrite_compound_background"),
    ("bounded_capture", "yield_handler"),
)
INIT_SESSION = Seam(_LOCAL, "LocalEnvironment.init_session", ())
PREPARE_COMMAND = Seam(_LOCAL, "LocalEnvironment._prepare_command", ("command",))
WRAP_COMMAND = Seam(_LOCAL, "LocalEnvironment._wrap_command", ("command", "cwd"))
QUOTE_CWD = Seam(_LOCAL, "LocalEnvironment._quote_cwd_for_cd", ("cwd",))
TAKE_CWD = Seam(_LOCAL, "LocalEnvironment._extract_cwd_from_output", ("result",))
WAIT_FOR_PROCESS = Seam(_LOCAL, "LocalEnvironment._wait_for_process")
# A new parameter here could be a new way to confine commands, which the engine would not apply.
RUN_BASH = Seam(_LOCAL, "LocalEnvironment._run_bash", ("cmd_string", "login", "timeout", "stdin_data"))
RUN_ENV = Seam(_LOCAL, "_make_run_env")
FIND_BASH = Seam(_LOCAL, "_find_bash", ())
SAFE_CWD = Seam(_LOCAL, "_resolve_safe_cwd", ("cwd",))
TOUCH_ACTIVITY = Seam(_BASE, "touch_activity_if_due", ("state", "label"))
IS_INTERRUPTED = Seam("tools.interrupt", "is_interrupted", ())
REWRITE_BACKGROUND = Seam(("tools.terminal_tool_sudo", _TERMINAL), "_rewrite_compound_background", ("command",))
ACTIVE_ENVIRONMENTS = Seam(_TERMINAL, "_active_environments")
TASK_OVERRIDES = Seam(_TERMINAL, "_task_env_overrides")
TERMINAL_CONFIG = Seam(_TERMINAL, "_get_env_config")
APPROVAL_KEY = Seam(("tools.approval_context", "tools.approval"), "get_current_session_key")
PER_CALL_VARIABLES = Seam("gateway.session_context", "_VAR_MAP")
# Only `command` and `env_vars` are changed, by name, so other parameters may come and go.
SPAWN_LOCAL = Seam("tools.process_registry", "ProcessRegistry.spawn_local")
# Makes the shared environment if there is none yet.
FILE_OPERATIONS = Seam("tools.file_tools", "_get_file_ops")

REQUIRED = (
    LOCAL_ENVIRONMENT,
    EXECUTE,
    INIT_SESSION,
    PREPARE_COMMAND,
    WRAP_COMMAND,
    QUOTE_CWD,
    TAKE_CWD,
    WAIT_FOR_PROCESS,
    RUN_BASH,
    RUN_ENV,
    FIND_BASH,
    SAFE_CWD,
    TOUCH_ACTIVITY,
    IS_INTERRUPTED,
    REWRITE_BACKGROUND,
    ACTIVE_ENVIRONMENTS,
    TASK_OVERRIDES,
    TERMINAL_CONFIG,
    APPROVAL_KEY,
    PER_CALL_VARIABLES,
    SPAWN_LOCAL,
    FILE_OPERATIONS,
)

# In 0.18, the session that last ran a command. The file tools of every other ignore the environment's cwd.
CWD_OWNER = "cwd_owner"
# From 0.19 on.
RECORDED_CWD = Seam(_TERMINAL, "get_session_cwd")
OUTPUT_COLLECTOR = Seam((_OUTPUT, _BASE), "_BoundedOutputCollector")
OUTPUT_LIMIT = Seam("tools.tool_output_limits", "get_max_bytes")
# Later still: output that is too long is also saved to a file, of at most so many characters.
SAVING_COLLECTOR = Seam(_OUTPUT, "_new_output_collector")
FINISH_RESULT = Seam(_OUTPUT, "_finalize_wait_result")
SAVED_CHARACTERS = "_SPILL_CAP_CHARS"
# Later still: a message from the user moves the running command to the background, through `yield_handler`.
YIELD_REQUESTED = Seam("tools.interrupt", "is_thread_yield_requested")
CONSUME_YIELD = Seam("tools.interrupt", "consume_yield")
# Compaction may move a conversation to a new session, whose row names the old one.
CREATE_SESSION = Seam("hermes_state", "SessionDB.create_session")

# With these attributes, an environment neither reads nor writes its snapshot file, and starts no login shell.
WITHOUT_SNAPSHOT = {"_snapshot_ready": False, "_prefer_nonlogin": True}

TIMED_OUT, INTERRUPTED = 124, 130
INTERRUPTED_NOTE = "\n[Command interrupted]"
ACTIVITY_LABEL = "terminal command running"


def overrides(wrap_command: Any) -> dict[str, Any]:
    """The methods of a copy of an environment, which leaves the original's files alone. 0.18 keeps the cwd in one."""

    def run_bash(self: Any, script: str, *, login: bool = False, **options: Any) -> Any:
        # 0.18 does not know the attribute.
        login = login and not vars(self).get("_prefer_nonlogin")
        self.process = RUN_BASH.get()(self, script, login=login, **options)
        return self.process

    return {
        "_wrap_command": wrap_command,
        "_run_bash": run_bash,
        "_update_cwd": TAKE_CWD.get(),
        "cleanup": lambda self: None,
    }


def timed_out_note(timeout: float) -> str:
    return f"\n[Command timed out after {timeout}s]"


def cwd_line(environment: Any, cwd: str) -> str:
    """What ends a command's output when Hermes runs it, and what TAKE_CWD takes off again."""
    return f"\n{environment._cwd_marker}{cwd}{environment._cwd_marker}\n"
