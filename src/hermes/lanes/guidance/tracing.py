"""Notes each tool call in memory, and sends the whole turn to the sidecar when it ends."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

from ... import sidecar, switches
from ...caller import Caller
from ...errors import SidecarError
from ...tool_call import ToolCall
from ..replay import Turn
from .record import TurnRecord

_MAX_OPEN_TURNS = 256
_SEND_TIMEOUT_S = 1.0

_lock = threading.Lock()
_open: dict[str, TurnRecord] = {}


def begin_turn(turn: Turn, who: Caller) -> TurnRecord:
    """Gives the turn's record, which is the same one after a compaction in mid-turn."""
    record = _open.get(turn.id) or TurnRecord(turn, who)
    with _lock:
        # Hermes announces no end for a turn that it gave up on.
        for old in list(_open.values()):
            if old.agent() is None or old.agent() is turn.agent or len(_open) >= _MAX_OPEN_TURNS:
                del _open[old.turn_id]
        if switches.lane_on("trace"):
            _open[turn.id] = record
    return record


def _record_of(call: ToolCall) -> TurnRecord | None:
    if call.turn_id:
        return _open.get(call.turn_id)
    # Hermes drops the turn's id from a call that comes through its tool search.
    return next((record for record in list(_open.values()) if record.caller["session"] == call.session_id), None)


def time_call(call: ToolCall, proceed: Callable[[], Any]) -> Any:
    record = _record_of(call)
    if record is None:
        return proceed()
    result = None
    started_at = time.perf_counter()
    try:
        result = proceed()
        return result
    finally:
        outer = call.parent
        # Hermes runs the middleware twice for each call of a concurrent batch.
        if outer and call.tool_call_id and (outer.tool_call_id, outer.tool) == (call.tool_call_id, call.tool):
            outer.lane = call.lane
        else:
            record.note(call, started_at, time.perf_counter(), result)


def _send(record: TurnRecord | None, end: str) -> None:
    if record is not None:
        with contextlib.suppress(SidecarError):
            sidecar.call("traceTurn", *record.report(end), timeout_s=_SEND_TIMEOUT_S, start_wait_s=0)


def end_turn(*, turn_id: str = "", completed: bool = False, interrupted: bool = False, **_: Any) -> None:
    with _lock:
        record = _open.pop(turn_id, None)
    _send(record, "interrupted" if interrupted else "completed" if completed else "failed")


def note_failure(*, turn_id: str = "", **_: Any) -> None:
    """This may be the last that is heard of the turn. If a retry saves it, its end replaces this report."""
    _send(_open.get(turn_id), "failed")
