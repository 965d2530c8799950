"""Runs Hermes's memory tool, and the writes that it staged for approval, on the right person's entries."""

import contextlib
import json
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ... import caller, sidecar, switches, tool_call
from ...caller import Caller
from ...errors import SidecarError
from ...seams import memory as hermes
from .overflow import Overflow, View, view_of

_TIMEOUT_S = 10.0
_START_WAIT_S = 3.0
_SOUGHT = ("old_text", "content", "new_text", "matched_entry")
_STAGED_BY = "talaria_caller"
# Hermes refuses an action that it does not know, and quotes it. Otherwise an approval without Talaria would put
# someone's private entry in the shared file.
_PRIVATE_ACTION = " (private: needs Talaria, which loads with a conversation's first message)"

_writer: ContextVar[tuple[Caller, bool] | None] = ContextVar("talaria_memory_writer", default=None)

Result = dict[str, Any]


def _ask(method: str, who: Caller, **fields: Any) -> Any:
    return sidecar.call(method, {"caller": who, **fields}, timeout_s=_TIMEOUT_S, start_wait_s=_START_WAIT_S).fields


def _needles(request: dict[str, Any]) -> list[str]:
    operations = request.get("operations")
    steps = [
        step for step in (request, *(operations if isinstance(operations, list) else ())) if isinstance(step, dict)
    ]
    return [text.strip() for step in steps for name in _SOUGHT if isinstance(text := step.get(name), str)]


def _overflow_for(who: Caller, request: dict[str, Any]) -> Overflow | None:
    try:
        found = _ask("memoryEntries", who, needles=_needles(request))
    except SidecarError:
        if caller.is_surely_owner(who):
            return Overflow(is_owner=True, entries=[], save=None)
        raise
    if not found["mayWrite"]:
        return None
    return Overflow(
        found["isOwner"], found["entries"], lambda add, remove: _ask("editMemory", who, add=add, remove=remove)
    )


def _run(who: Caller, request: dict[str, Any], store: Any, stock: Callable[[View], Result]) -> Result:
    try:
        overflow = _overflow_for(who, request)
        if overflow is None:
            return {"success": False, "error": "This sender is not identified, so there is no memory to change."}
        view = view_of(store, overflow)
        token = _writer.set((who, overflow.is_owner))
        try:
            result = stock(view)
        finally:
            _writer.reset(token)
            view.finish()
    except SidecarError as error:
        return {"success": False, "error": f"Talaria's store did not confirm the change. It is safe to retry. {error}"}
    except OSError as error:
        return {"success": False, "error": f"The change was not saved: {error}"}
    if view.saved_outside_file:
        result["stored"] = "In Talaria's store, which has no size limit. It is recalled when relevant."
    if view.is_loaded and "usage" in result:
        result["usage"] = view.usage()
    if call := tool_call.current.get():
        call.lane = "memory"
    if result.get("success") and overflow.save:
        # What was just deleted from a file leaves this turn's next request.
        with contextlib.suppress(SidecarError):
            _ask("prepareMemory", who)
    return result


def memory_tool(*args: Any, **request: Any) -> Any:
    # Hermes passes every argument by name.
    if args or request.get("store") is None or not switches.lane_on("memory"):
        return hermes.TOOL.stock(*args, **request)
    result = _run(
        caller.current(),
        request,
        request["store"],
        lambda view: json.loads(hermes.TOOL.stock(**request | {"store": view})),
    )
    return json.dumps(result, ensure_ascii=False)


def stage_write(subsystem: str, payload: dict[str, Any], **options: Any) -> Any:
    if writer := _writer.get():
        who, is_owner = writer
        payload = {**payload, _STAGED_BY: who, "action": payload["action"] + ("" if is_owner else _PRIVATE_ACTION)}
    return hermes.STAGE.stock(subsystem, payload, **options)


def apply_staged(payload: dict[str, Any], store: Any) -> Any:
    """The write goes to whoever asked for it, not to whoever approves it."""
    if _STAGED_BY not in payload or not switches.lane_on("memory"):
        return hermes.APPLY_STAGED.stock(payload, store)
    plain = {**payload, "action": payload["action"].removesuffix(_PRIVATE_ACTION)}
    return _run(payload[_STAGED_BY], plain, store, lambda view: hermes.APPLY_STAGED.stock(plain, view))
