"""The batch of tool calls that an agent is running."""

import itertools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ... import switches, tool_call
from ...seams import parallel as seams
from ...tool_call import ToolCall
from . import plan
from .overlap import Overlap

# Hermes's sleep spares remote services, and these tools use none.
_LOCAL_TOOLS = plan.WRITERS | {
    *("read_file", "search_files", "terminal", "read_terminal", "process", "execute_code", "todo", "memory"),
    *("session_search", "skills_list", "skill_view", "skill_manage", "tool_search", "tool_describe"),
}


def _is_local(call: Any) -> bool:
    return call.function.name in _LOCAL_TOOLS or str(call.function.name).startswith("talaria_")


class _Batch:
    def __init__(self, agent: Any, calls: list[Any]) -> None:
        self.agent = agent
        self.pause_s = seams.pause_s(agent)
        self.pauses_after = {
            plan.id_of(call.id)
            for call, after in itertools.pairwise(calls)
            if not (_is_local(call) or _is_local(after))
        }
        # By the id of each call that is planned to overlap others.
        self.overlaps: dict[str, Overlap] = {}

    def adopt(self, planned: list[plan.Segment]) -> list[plan.Segment]:
        for kind, calls in planned:
            if kind == plan.PARALLEL and calls[0].function.name not in plan.WRITERS:
                overlap = Overlap(calls)
                self.overlaps.update(dict.fromkeys(overlap.turns, overlap))
        return planned


_current: ContextVar[_Batch | None] = ContextVar("talaria_batch", default=None)


def run(agent: Any, assistant_message: Any, *args: Any, **options: Any) -> Any:
    calls = assistant_message.tool_calls
    serves = len(calls) > 1 and switches.lane_on("parallel") and seams.backend_is_local()
    # A subagent inherits its parent's context, so a lone call too must replace the batch in it.
    token = _current.set(batch := _Batch(agent, calls) if serves else None)
    try:
        if batch and batch.pause_s:
            seams.set_pause_s(agent, 0)
        return seams.RUN_BATCH.stock(agent, assistant_message, *args, **options)
    finally:
        _current.reset(token)
        if batch and batch.pause_s:
            seams.set_pause_s(agent, batch.pause_s)


def segments(tool_calls: list[Any], **options: Any) -> list[plan.Segment]:
    batch = _current.get()
    return batch.adopt(plan.segments(tool_calls, options)) if batch else plan.by_hermes(tool_calls, options)


def overlaps_whole(tool_calls: list[Any]) -> bool:
    if (batch := _current.get()) is None:
        return bool(seams.OVERLAPS_WHOLE.stock(tool_calls))
    planned = plan.segments(tool_calls, {})
    return [kind for kind, _ in planned] == [plan.PARALLEL] and bool(batch.adopt(planned))


def around_call(call: ToolCall, proceed: Callable[[], Any]) -> Any:
    batch, call_id = _current.get(), plan.id_of(call.tool_call_id)
    if batch is None or not call_id:
        return proceed()
    if overlap := batch.overlaps.get(call_id):
        return overlap.run(call, proceed)
    if batch.pause_s:
        seams.set_pause_s(batch.agent, batch.pause_s if call_id in batch.pauses_after else 0)
    return proceed()


def run_tool_body(registry: Any, name: str, args: Any, *more: Any, **options: Any) -> Any:
    if name == "terminal" and (batch := _current.get()) and (call := tool_call.current.get()):
        overlap = batch.overlaps.get(plan.id_of(call.tool_call_id))
        if overlap:
            overlap.admit(call, args)
    return seams.TOOL_BODY.stock(registry, name, args, *more, **options)


def note_end(*, tool_call_id: str = "", **_: Any) -> None:
    """A call that a hook or a guardrail blocks ends without having arrived."""
    batch, call_id = _current.get(), plan.id_of(tool_call_id)
    if batch and (overlap := batch.overlaps.get(call_id)):
        overlap.turns[call_id].end()
