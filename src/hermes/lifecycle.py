"""What happens at plugin load. Lanes attach later, on first use, to keep Hermes's start quick."""

import threading
from collections.abc import Callable
from typing import Any

from . import caller, commands, profile, sidecar, switches, tool_call

_lock = threading.RLock()
_attached = False
_attaching = False
_warmed_up = False

# Lanes add functions here to run around every tool call. Each gets the call and the function that continues it.
around_tool_call: list[Callable[[tool_call.ToolCall, Callable[[], Any]], Any]] = []


class _Registrar:
    """The `ctx` that lanes get. Hermes hands out a new one for each profile and each reload, and all need the hooks."""

    def __init__(self) -> None:
        self._contexts: dict[str, Any] = {}
        self._registrations: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = []

    def add_context(self, ctx: Any) -> None:
        self._contexts[profile.hermes_home()] = ctx
        for method, args, options in list(self._registrations):
            getattr(ctx, method)(*args, **options)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("register_"):
            return getattr(self._contexts.get(profile.hermes_home()) or next(iter(self._contexts.values())), name)

        def register_everywhere(*args: Any, **options: Any) -> None:
            for ctx in list(self._contexts.values()):
                getattr(ctx, name)(*args, **options)
            self._registrations.append((name, args, options))

        return register_everywhere


_registrar = _Registrar()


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
            attachment.attach_all(_registrar, probe_again=probe_again)
        finally:
            _attached = True


def _serve_tool_call(*, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], **ids: Any) -> Any:
    ensure_attached()
    outer = tool_call.current.get()
    # In a concurrent batch Hermes runs its middleware twice for each call.
    if outer and outer.tool == tool_name and outer.tool_call_id and outer.tool_call_id == ids.get("tool_call_id"):
        outer.args = args
        return next_call(args)
    call = tool_call.ToolCall(tool_name, args, ids, outer)

    def proceed(position: int = 0) -> Any:
        if position == len(around_tool_call):
            return next_call(call.args)
        return around_tool_call[position](call, lambda: proceed(position + 1))

    token = tool_call.current.set(call)
    try:
        return proceed()
    finally:
        tool_call.current.reset(token)


def _warm_up_tools(*, request: Any, next_call: Callable[[Any], Any], **_: Any) -> Any:
    global _warmed_up
    if not _warmed_up:
        _warmed_up = True
        sidecar.notify("warmUpTools")
    return next_call(request)


def register(ctx: Any) -> None:
    commands.register(ctx)
    if not switches.plugin_on():
        return
    sidecar.start_in_background()
    caller.register(ctx)
    for hook in ("on_session_start", "pre_llm_call", "pre_gateway_dispatch"):
        ctx.register_hook(hook, ensure_attached)
    ctx.register_middleware("tool_execution", _serve_tool_call)
    ctx.register_middleware("llm_execution", _warm_up_tools)
    _registrar.add_context(ctx)
