"""Overlaps the calls of a model's batch that only read, ends the sleep between local ones, and adds `parallel()`."""

from types import SimpleNamespace
from typing import Any

from ... import lifecycle
from ...seams import SeamError
from ...seams import parallel as seams
from .. import replay
from . import batch, certificates, notice, plan, script

SEAMS = seams.REQUIRED


def probe(folder: str) -> None:
    def overlap(*names: str) -> bool:
        calls = [SimpleNamespace(function=SimpleNamespace(name=name, arguments="{}")) for name in names]
        return [kind for kind, _ in plan.by_hermes(calls, {})] == [plan.PARALLEL]

    if not overlap(plan.STAND_IN, plan.STAND_IN) or overlap(plan.STAND_IN, "terminal"):
        raise SeamError("Hermes plans a batch of tool calls in a new way")
    module = (seams.SCRIPT_MODULE.stock or seams.SCRIPT_MODULE.get())(["read_file"])
    if f"def {seams.SCRIPT_SEND}(" not in module or f"def {script.NAME}(" in module:
        raise SeamError("Hermes writes a script's hermes_tools module in a new way")


def attach(ctx: Any) -> None:
    seams.RUN_BATCH.replace(batch.run)
    seams.PLANNER.replace(batch.segments if seams.PLANNER is seams.PLAN_BATCH else batch.overlaps_whole)
    seams.TOOL_BODY.replace(batch.run_tool_body)
    seams.SCRIPT_MODULE.replace(script.module_source)
    seams.SERVE_SCRIPT.replace(script.serve)
    seams.DISPATCH.replace(script.dispatch)
    if seams.RESOLVE_TRUST.exists() and not seams.SHARES_TRUST.exists():
        seams.RESOLVE_TRUST.replace(certificates.resolve)
    ctx.register_hook("post_tool_call", batch.note_end)
    # A call waits for its turn before any other lane starts work on it.
    lifecycle.around_tool_call.insert(0, batch.around_call)
    replay.sources.append(notice.decide)
    replay.shapers.append(notice.keep)
