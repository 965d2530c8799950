"""Gives each tool call its own conversation's cwd, where stock has one `cwd` attribute for all of them."""

import os
from typing import Any

from ... import switches, tool_call
from ...seams import shell as seams
from . import sessions

_KEY = "shell.cwd"


def _last_known(call: tool_call.ToolCall) -> str:
    recorded = seams.RECORDED_CWD.get() if seams.RECORDED_CWD.exists() else lambda _: None
    return str(
        recorded(seams.APPROVAL_KEY.get()("") or call.task_id)
        or recorded(call.task_id)
        or sessions.current().cwd
        or seams.TASK_OVERRIDES.get().get(call.task_id, {}).get("cwd")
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
        folder = os.path.abspath(os.path.expanduser(_last_known(call)))
        # A terminal command must fail where its folder has gone, and not run in another.
        call.shared[_KEY] = folder if call.tool == "terminal" else seams.SAFE_CWD.get()(folder)
    return call.shared[_KEY]


def _set(environment: Any, cwd: str) -> None:
    call = _call_of(environment)
    if call is not None and "read_only" in call.shared:
        return
    vars(environment)["cwd"] = cwd
    if call is not None:
        call.shared[_KEY] = sessions.current().cwd = cwd


def _get_owner(environment: Any) -> Any:
    """A call sees its own conversation's cwd, so that is never another's."""
    return "" if _call_of(environment) else vars(environment).get(seams.CWD_OWNER, "")


def _set_owner(environment: Any, owner: str) -> None:
    vars(environment)[seams.CWD_OWNER] = owner


def attach() -> None:
    if not seams.RECORDED_CWD.exists():
        setattr(seams.LOCAL_ENVIRONMENT.get(), seams.CWD_OWNER, property(_get_owner, _set_owner))
    seams.LOCAL_ENVIRONMENT.get().cwd = property(_get, _set)
