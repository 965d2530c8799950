"""Tool slimming: a short fixed tool list, schemas supplied with the turns that need them, and a bridge to the rest."""

import functools
from collections.abc import Callable
from typing import Any

from ... import lifecycle
from ...seams import Seam
from ...seams import slim as hermes
from .. import replay
from ..replay import Request
from . import bridge, choice, exclusions, meter, notes, providers
from .catalogue import Tool, name_of, without_marker

SEAMS: tuple[Seam, ...] = (hermes.REGISTRY, hermes.TOOLSET_OF, hermes.TOOL_DEFINITIONS, hermes.TRANSPORT)


def _with_marker(tools: list[Tool], stock: list[Tool]) -> list[Tool]:
    """Newer Hermes puts a cache marker on its last tool."""
    marker = next((tool["cache_control"] for tool in stock if "cache_control" in tool), None)
    return [*tools[:-1], {**tools[-1], "cache_control": marker}] if marker else tools


def _withhold(request: Request) -> None:
    if withheld := exclusions.withheld(request.agent, request.conversation):
        kept = [tool for tool in request.tools if name_of(tool) not in withheld]
        # A refused call stands in the history as one of `use_tool`, and a provider may want every such name listed.
        tools = kept if bridge.USE in map(name_of, kept) else [*kept, bridge.BARE_USE]
        request.messages = bridge.as_model_sees(request.messages, set(map(name_of, tools)), {})
        request.tools = _with_marker([without_marker(tool) for tool in tools], request.tools)


def _shape(request: Request) -> None:
    vars(request.agent).pop("talaria_deferral", None)
    if not (fixed := request.conversation.note(notes.LIST)):
        _withhold(request)
        return
    deferred = request.conversation.note(notes.DEFERRED) if providers.can_defer(request.agent) else None
    loaded_by: dict[str, list[str]] = {}
    if deferred:
        names = set(map(name_of, deferred))
        # A result holds references or text, never both.
        loaded_by = {call: found for call, found in bridge.found_in(request.messages).items() if names >= set(found)}
        request.agent.talaria_deferral = (names, loaded_by)
    server_tools = [tool for tool in request.tools or () if not name_of(tool)]
    tools = [*server_tools, *_with_marker(fixed["tools"], request.tools or []), *(deferred or ())]
    request.messages = bridge.as_model_sees(request.messages, set(map(name_of, fixed["tools"])), loaded_by)
    request.tools = tools


def _finish(agent: Any, request: dict[str, Any]) -> dict[str, Any]:
    request = providers.with_forced_tools(agent, request)
    deferral = getattr(agent, "talaria_deferral", None)
    return providers.with_deferral(request, *deferral) if deferral else request


def _send(*, request: dict[str, Any], next_call: Callable[[Any], Any], turn_id: str = "", **_: Any) -> Any:
    """Runs after other plugins' request middleware, and without the deep copies that it costs."""
    agent = replay.agent_of(turn_id)
    if agent is None or not any(map(replay.conversation_of(agent).note, (notes.LIST, notes.WITHHELD))):
        return next_call(request)
    response = next_call(replay.attempt(_finish, agent, request) or request)
    replay.attempt(providers.redirect_calls, response, functools.partial(bridge.as_hermes_call, agent))
    return response


def probe(folder: str) -> None:
    hermes.check_registry()


def attach(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", choice.expect_prompt)
    ctx.register_middleware("llm_execution", _send)
    lifecycle.around_tool_call.append(bridge.serve)
    replay.sources.append(choice.supply_schemas)
    replay.shapers += (_shape, meter.measure)
    replay.observers.append(meter.report)
