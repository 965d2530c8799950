"""What several lanes need to know of Hermes's file tools."""

import subprocess
from collections.abc import Container
from typing import Any

from .. import switches, tool_call
from ..seams.read import FILE_OPERATIONS, RESOLVE_PATH
from ..seams.shell import FIND_BASH, LOCAL_ENVIRONMENT


def lane_on(call: tool_call.ToolCall, lane: str) -> bool:
    """The switch as it stood when the call first asked."""
    key = (lane_on, lane)
    if key not in call.shared:
        call.shared[key] = switches.lane_on(lane)
    return bool(call.shared[key])


def call_to_serve(operations: Any, tools: Container[str], lane: str) -> tool_call.ToolCall | None:
    """The running call, if it is one of `tools`, its files are on this machine and `lane` is on."""
    call = tool_call.current.get()
    if call is None or call.tool not in tools or not isinstance(operations.env, LOCAL_ENVIRONMENT.get()):
        return None
    return call if lane_on(call, lane) else None


def guarded_path(call: tool_call.ToolCall, path: str) -> str:
    """The file that Hermes's guards take `path` to mean in this session."""
    return str(RESOLVE_PATH.get()(path, call.task_id or "default"))


def is_utf8(path: str) -> bool:
    """Python holds the other bytes of a name as lone surrogates, which the engine would take for another name."""
    return path.isascii() or not any("\ud800" <= character <= "\udfff" for character in path)


class _PlainBash:
    """A backend for probes, without the login shell that Hermes's own starts with."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd

    def execute(self, command: str, cwd: str, stdin_data: str = "", **_: Any) -> dict[str, Any]:
        done = subprocess.run(
            [FIND_BASH.get()(), "-c", command],
            cwd=cwd,
            input=stdin_data.encode(),
            capture_output=True,
            timeout=20,
        )
        return {"output": done.stdout.decode(errors="replace"), "returncode": done.returncode}


def probe_operations(folder: str) -> Any:
    return FILE_OPERATIONS.get()(_PlainBash(folder))
