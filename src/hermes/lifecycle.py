"""What happens at plugin load. Lanes attach later, on first use, to keep Hermes's start quick."""

import threading
from collections.abc import Callable
from typing import Any

from . import sidecar, tool_call

_lock = threading.RLock()
_context: Any = None
_attached = False
_attaching = False

# Lanes add functions here to run around every tool call. Each gets the call and the function that continues it.
around_tool_call: list[Callable[[tool_call.ToolCall, Callable[[], Any]], Any]] = []


def ensure_attached(*, probe_again: bool = False, **_: Any) -> None:
    global _attached, _attaching
    if _attached:
        return
    with _lock:
        if _attaching:
            return
        _attaching = True
        from . import attachment

        try:
            attachment.attach_all(_context, probe_again=probe_again)
        finally:
            _attached = True


def _serve_tool_call(*, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], **ids: Any) -> Any:
    ensure_attached()
    call = tool_call.ToolCall(tool_name, args, ids, tool_call.current.get())

    def proceed(position: int = 0) -> Any:
        if position == len(around_tool_call):
            return next_call(call.args)
        return around_tool_call[position](call, lambda: proceed(position + 1))

    token = tool_call.current.set(call)
    try:
        return proceed()
    finally:
        tool_call.current.reset(token)


def register(ctx: Any) -> None:
    global _context
    _context = ctx
    sidecar.start_in_background()
    for hook in ("on_session_start", "pre_llm_call", "pre_gateway_dispatch"):
        ctx.register_hook(hook, ensure_attached)
    ctx.register_middleware("tool_execution", _serve_tool_call)
