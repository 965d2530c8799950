"""Keeps calls that Hermes runs on several threads to the results of running in order.

A terminal call is admitted only when its turn comes, since an earlier call may have changed the session and another
plugin may have rewritten the command. One that is then refused runs alone, in its place.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

from ... import sidecar
from ...tool_call import ToolCall
from .. import shell
from . import plan

_ALONE = {"manner": "alone"}
_ADMIT_TIMEOUT_S = 10.0
# Hermes starts calls in order, so an earlier one that has not come by then never will.
_ARRIVAL_WAIT_S = 60.0


class Turn:
    def __init__(self, is_command: bool) -> None:
        self.manner = "overlaps"
        self.arrived, self.decided, self.ended = threading.Event(), threading.Event(), threading.Event()
        if not is_command:
            self.decided.set()

    def end(self) -> None:
        for event in (self.arrived, self.decided, self.ended):
            event.set()

    def wait_for(self, event: threading.Event) -> None:
        if not event.is_set() and self.arrived.wait(_ARRIVAL_WAIT_S):
            event.wait()


def _admission(call: ToolCall, args: Any, since: float) -> dict[str, Any]:
    if (command := plan.plain_command(args)) is None:
        return _ALONE
    try:
        view = shell.session_view(call.session_id, call.task_id, None)
        workdir = args.get("workdir")
        # Another `workdir` moves the session.
        if view is None or (workdir and shell.session_view(call.session_id, call.task_id, workdir) != view):
            return _ALONE
        fields = {"command": command, "view": view, "ageMs": (time.perf_counter() - since) * 1000}
        return dict(sidecar.call("parallel.admit", fields, timeout_s=_ADMIT_TIMEOUT_S).fields)
    except Exception:
        # Whatever went wrong, the command is not known to read.
        return _ALONE


class Overlap:
    def __init__(self, calls: list[Any]) -> None:
        self.turns = {plan.id_of(call.id): Turn(call.function.name == "terminal") for call in calls}
        # When the last call that could write had ended, by `time.perf_counter`.
        self._since = 0.0

    def run(self, call: ToolCall, proceed: Callable[[], Any]) -> Any:
        turn, earlier = self._place(call)
        turn.arrived.set()
        try:
            for other in earlier:
                other.wait_for(other.decided)
                if other.manner == "alone" or (other.manner == "sleeps" and call.tool != "terminal"):
                    other.wait_for(other.ended)
            call.shared["since"] = self._since = self._since or time.perf_counter()
            return proceed()
        finally:
            if turn.manner != "overlaps":
                self._since = time.perf_counter()
            turn.end()

    def admit(self, call: ToolCall, args: Any) -> None:
        """Holds a terminal call until it may start. `args` are final, since all middleware has run."""
        turn, earlier = self._place(call)
        admission = _admission(call, args, self._since)
        turn.manner = admission["manner"]
        if "readOnly" in admission:
            call.shared["read_only"] = admission["readOnly"]
        turn.decided.set()
        for other in earlier:
            if turn.manner == "alone" or (turn.manner, other.manner) == ("overlaps", "sleeps"):
                other.wait_for(other.ended)

    def _place(self, call: ToolCall) -> tuple[Turn, list[Turn]]:
        turn, turns = self.turns[plan.id_of(call.tool_call_id)], list(self.turns.values())
        return turn, turns[: turns.index(turn)]
