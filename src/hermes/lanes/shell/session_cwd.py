"""Gives each tool call its own conversation's cwd, where stock has one `cwd` attribute for all of them."""

import os
from typing import Any

from ... import switches, tool_call
from ...seams import shell as seams
from . import sessions

_KEY = "shell.cwd"


def _recorded(call: tool_call.ToolCall) -> str | None:
    if not seams.RECORDED_CWD.exists():
        return sessions.current().cwd
    recorded = seams.RECORDED_CWD.get()
    return str(
        recorded(seams.APPROVAL_KEY.get()("") or call.task_id)
        or recorded(call.task_id)
        or sessions.current().cwd
        or seams.TERMINAL_CONFIG.get()()["cwd"]
    )


def _call_of(environment: Any) -> tool_call.ToolCall | None:
    call = tool_call.current.get()
    if call is None or type(environment) is not seams.LOCAL_ENVIRONMENT.get() or not sessions.is_shared(environment):
        return None
    return call if _KEY in call.shared or switches.lane_on("shell") else None


def _get(environment: Any) -> Any:
    call = _call_of(environment)
    if call is None:
        return vars(environment)["cwd"]
    if _KEY not in call.shared:
        folder = os.path.abspath(os.path.expanduser(_recorded(call) or vars(environment)["cwd"]))
        call.shared[_KEY] = seams.SAFE_CWD.get()(folder)
    return call.shared[_KEY]


def _set(environment: Any, cwd: str) -> None:
    call = _call_of(environment)
    if call is None:
        vars(environment)["cwd"] = cwd
    elif "read_only" not in call.shared:
        call.shared[_KEY] = sessions.current().cwd = cwd


def attach() -> None:
    seams.LOCAL_ENVIRONMENT.get().cwd = property(_get, _set)
