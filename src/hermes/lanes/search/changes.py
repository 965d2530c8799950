"""Tells the index when files may have been written in ways that its watcher cannot hear."""

import threading
from collections.abc import Callable
from typing import Any

from ... import sidecar
from ...tool_call import ToolCall
from .. import local_files

_NEVER_WRITE = frozenset({"read_file", "search_files"})
# The next tool call or the next request to the model is usually this close, and would void an earlier sweep.
_AFTER_CALL_DELAY_MS = 40
_MAX_TURNS = 4096

_lock = threading.Lock()
_asked_turns: dict[str, None] = {}
_may_have_index = False


def _report(delay_ms: int) -> None:
    if _may_have_index:
        sidecar.notify("search.changed", {"delayMs": delay_ms})


def around_model_request(*, request: Any, next_call: Callable[[Any], Any], turn_id: str = "", **_: Any) -> Any:
    with _lock:
        _asked_turns[turn_id] = None
        if len(_asked_turns) > _MAX_TURNS:
            del _asked_turns[next(iter(_asked_turns))]
    _report(0)
    return next_call(request)


def around_tool_call(call: ToolCall, proceed: Callable[[], Any]) -> Any:
    global _may_have_index
    if call.tool in _NEVER_WRITE:
        _may_have_index = _may_have_index or call.tool == "search_files"
        return proceed()
    try:
        return proceed()
    finally:
        _report(_AFTER_CALL_DELAY_MS)


def expect_search(call: ToolCall) -> None:
    global _may_have_index
    _may_have_index = True
    if local_files.lane_on(call, "search") and local_files.lane_on(call, "index"):
        sidecar.notify("search.expect", {"cwd": local_files.guarded_path(call, "."), "path": "."})


def are_reported_for(call: ToolCall) -> bool:
    """True of the model's own calls. A script, or a caller outside the agent loop, may write between two searches."""
    return call.parent is None and bool(call.tool_call_id and call.turn_id) and call.turn_id in _asked_turns
