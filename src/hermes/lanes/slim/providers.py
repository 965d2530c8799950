"""The few steps that need a provider's own format: chat completions, Anthropic, Responses or Bedrock."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from ...seams import slim as hermes
from .bridge import known_name
from .catalogue import catalogue_of


def _names_in(value: Any) -> Iterator[str]:
    """The tools that a `tool_choice` or a tool list names. It does not look into schemas."""
    if isinstance(value, list):
        for entry in value:
            yield from _names_in(entry)
    elif isinstance(value, dict):
        if isinstance(value.get("name"), str):
            yield value["name"]
        for key in ("function", "tool", "toolSpec", "tools", "allowed_tools"):
            yield from _names_in(value.get(key))


def with_forced_tools(agent: Any, request: dict[str, Any]) -> dict[str, Any]:
    """Adds any tool that `tool_choice` names, since a setting or another plugin may force an unlisted one."""
    holder = request.get("toolConfig") or request
    choices = [
        holder.get("tool_choice"),
        holder.get("toolChoice"),
        (request.get("extra_body") or {}).get("tool_choice"),
    ]
    if not (forced := list(_names_in(choices))):
        return request
    catalogue, tools = catalogue_of(agent), list(holder.get("tools") or ())
    present = set(_names_in(tools))
    for name in forced:
        if name not in present and (real := known_name(name, catalogue.tools)):
            tool = catalogue.tools[real]
            tools.append(hermes.in_provider_format(agent, {**tool, "function": {**tool["function"], "name": name}}))
    return {**request, "tools": tools} if holder is request else {**request, "toolConfig": {**holder, "tools": tools}}


def can_defer(agent: Any) -> bool:
    """Hermes strips the same feature from Responses requests, and other providers lack it."""
    return agent.api_mode == "anthropic_messages" and "claude" in agent.model.lower()


def with_deferral(request: dict[str, Any], deferred: set[str], loaded_by: dict[str, list[str]]) -> dict[str, Any]:
    """Has Anthropic hold `deferred` back, and load those that a result of `find_tools` refers to."""
    forced = set(_names_in(request.get("tool_choice")))
    wire_names = {real: name for name in _names_in(request["tools"]) if (real := known_name(name, deferred))}
    held_back = set(wire_names.values()) - forced

    def with_references(block: dict[str, Any]) -> dict[str, Any]:
        names = loaded_by.get(block.get("tool_use_id", ""))
        if not (names and wire_names.keys() >= set(names)):
            return block
        return {**block, "content": [{"type": "tool_reference", "tool_name": wire_names[name]} for name in names]}

    return {
        **request,
        "tools": [
            {**tool, "defer_loading": True} if tool.get("name") in held_back else tool for tool in request["tools"]
        ],
        "messages": [
            {**message, "content": list(map(with_references, message["content"]))}
            if loaded_by and isinstance(message["content"], list)
            else message
            for message in request["messages"]
        ],
    }


def _calls_of(response: Any) -> Iterator[tuple[Any, str]]:
    """Each object that holds a call, and the name of its field for the arguments. Bedrock's come as chat's."""
    for choice in getattr(response, "choices", None) or ():
        for call in getattr(choice.message, "tool_calls", None) or ():
            yield call.function, "arguments"
    for part in (*(getattr(response, "output", None) or ()), *(getattr(response, "content", None) or ())):
        if (kind := getattr(part, "type", None)) in ("function_call", "tool_use"):
            yield part, "input" if kind == "tool_use" else "arguments"


def redirect_calls(response: Any, redirect: Callable[[str, Any], tuple[str, dict[str, Any]] | None]) -> None:
    for call, field in _calls_of(response):
        if other := redirect(call.name or "", getattr(call, field) or {}):
            call.name, arguments = other
            setattr(call, field, arguments if field == "input" else json.dumps(arguments, ensure_ascii=False))
