"""The two tools through which the model reaches those that are not listed.

The model sees a call of an unlisted tool as `use_tool`. Hermes, its hooks and its transcript see the real tool.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from ... import sidecar
from ...errors import SidecarError
from ...seams import slim as hermes
from ...tool_call import ToolCall
from .. import replay
from ..replay import Message
from ..replay.messages import text_of
from . import exclusions, notes
from .catalogue import catalogue_of, compact_json

FIND, USE = NAMES = ("find_tools", "use_tool")

# For a list that the engine has not chosen.
BARE_USE = {
    "type": "function",
    "function": {
        "name": USE,
        "description": "Not needed. Call the other tools directly.",
        "parameters": {"type": "object", "properties": {"name": {"type": "string"}}},
    },
}
_FIND_WAIT_S = 3.0
# Hermes adds this to every name that it sends under Anthropic OAuth.
_WIRE_PREFIX = "mcp__"


def _as_object(value: Any) -> dict[str, Any] | None:
    try:
        value = json.loads(value.strip() or "{}") if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _inner_call(arguments: Any) -> tuple[str, dict[str, Any]] | None:
    outer = _as_object(arguments) or {}
    # Newer Hermes has its `tool_call` take a list. One of several calls is left to Hermes as it is.
    if outer.keys() == {"calls"} and isinstance(calls := outer["calls"], list) and len(calls) == 1:
        outer = _as_object(calls[0]) or {}
    # Models sometimes put the tool's arguments beside its name.
    beside = {key: value for key, value in outer.items() if key not in ("name", "arguments")}
    inner = beside if outer.get("arguments") is None else _as_object(outer["arguments"])
    name = outer.get("name")
    return (name.strip(), inner) if isinstance(name, str) and inner is not None else None


def known_name(name: str, known: Collection[str]) -> str | None:
    bare = name.removeprefix(_WIRE_PREFIX)
    return next((spelling for spelling in (name, f"mcp_{bare}", bare) if spelling in known), None)


def _callable_names(agent: Any) -> set[str]:
    conversation = replay.conversation_of(agent)
    excluded = {*(conversation.note(notes.EXCLUDED) or ()), *exclusions.withheld(agent, conversation)}
    return catalogue_of(agent).tools.keys() - excluded


def as_hermes_call(agent: Any, name: str, arguments: Any) -> tuple[str, dict[str, Any]] | None:
    """The call that Hermes should run in the place of the model's, or None for the same one."""
    catalogue, available = catalogue_of(agent), _callable_names(agent)
    inner = _inner_call(arguments) if known_name(name, (USE, hermes.DEFERRED_CALL)) else None
    wanted, given = inner or (name, None)
    if inner and catalogue.has_hosted_tools and wanted.startswith(hermes.HOSTED_PREFIX):
        return hermes.DEFERRED_CALL, {"name": wanted, "arguments": given}
    real = known_name(wanted, (*NAMES, *available))
    if real == name and not inner and real not in catalogue.deferred and real not in NAMES:
        return None
    if real is None and not inner and not _was_shown(agent, name):
        return None
    if (given := given if inner else _as_object(arguments)) is None:
        # Hermes has its own answer to arguments that are cut short, but only for a name that it accepts.
        agent.valid_tool_names.update(NAMES)
        return None
    if real in catalogue.deferred:
        return hermes.DEFERRED_CALL, {"name": real, "arguments": given}
    if real is None or real in NAMES:
        agent.valid_tool_names.update(NAMES)
    # Left alone, the name of a tool that has gone would be "repaired" to that of a similar one.
    return (real, given) if real else (USE, {"name": wanted, "arguments": given})


def _was_shown(agent: Any, name: str) -> bool:
    conversation = replay.conversation_of(agent)
    return (
        name in catalogue_of(agent).tools
        or name.startswith("mcp_")
        or name in (conversation.note(notes.LIST) or {}).get("toolsets", ())
        or any(f" {name} " in key for key in conversation.item_keys() if key.startswith(notes.SUPPLIED))
    )


def _real_call(function: dict[str, Any]) -> tuple[str, str]:
    name, arguments = function["name"], function["arguments"]
    if name == hermes.DEFERRED_CALL and (inner := _inner_call(arguments)):
        return inner[0], compact_json(inner[1])
    return name, arguments


def calls_in(messages: Sequence[Message]) -> Iterator[tuple[str, str, str]]:
    """Each call's id, real tool and arguments."""
    for message in messages:
        for call in message.get("tool_calls") or ():
            yield call.get("id"), *_real_call(call["function"])


def found_in(messages: Sequence[Message]) -> dict[str, list[str]]:
    """For each call of `find_tools`, the tools whose schemas its result holds."""
    found, searches = {}, set[str]()
    for message in messages:
        if message.get("tool_calls"):
            # Some providers number their calls afresh in each reply.
            searches = {call_id for call_id, name, _ in calls_in([message]) if name == FIND}
        elif message.get("tool_call_id") in searches:
            result = _as_object(text_of(message["content"])) or {}
            found[message["tool_call_id"]] = [schema["name"] for schema in result.get("schemas", ())]
    return found


def _with_calls(message: Message, visible: Collection[str], shown_as: dict[str, str]) -> Message:
    calls = []
    for call in message["tool_calls"]:
        name, arguments = _real_call(call["function"])
        if name not in visible:
            name, arguments = USE, f'{{"name":{compact_json(name)},"arguments":{arguments or "{}"}}}'
        shown_as[call.get("id")] = name
        is_same = name == call["function"]["name"]
        calls.append(call if is_same else {**call, "function": {"name": name, "arguments": arguments}})
    shown = {**message, "tool_calls": calls}
    if blocks := message.get("anthropic_content_blocks"):
        shown["anthropic_content_blocks"] = [
            {**block, "name": shown_as[block["id"]]} if block.get("id") in shown_as else block for block in blocks
        ]
    return shown


def as_model_sees(messages: Sequence[Message], listed: set[str], loaded_by: dict[str, list[str]]) -> list[Message]:
    """The history, naming no tool that the request lacks. `loaded_by` gives those that a result makes visible."""
    visible, shown_as, shown = set(listed), dict[str, str](), []
    for message in messages:
        if message.get("tool_calls"):
            message = _with_calls(message, visible, shown_as)
        elif (call_id := message.get("tool_call_id")) in shown_as:
            visible.update(loaded_by.get(call_id, ()))
            # Hermes does not store a result's name, so always setting it keeps a resumed conversation's bytes.
            if message.get("name") != shown_as[call_id]:
                message = {"role": "tool", "name": "", **message} | {"name": shown_as[call_id]}
        shown.append(message)
    return shown


def _search(agent: Any, query: str) -> Any:
    def call(method: str, fields: Any, body: bytes) -> Any:
        return sidecar.call(method, fields, body, timeout_s=_FIND_WAIT_S).fields

    return catalogue_of(agent).ask(call, "slim.find", {"query": query, "entry": agent.platform or ""})


def _find(agent: Any, args: dict[str, Any]) -> dict[str, Any]:
    available, names = _callable_names(agent), args.get("names") or []
    names = [str(name) for name in (names if isinstance(names, list) else [names])]
    query = str(args.get("query") or "").strip()
    answer: dict[str, Any] = {}
    if query or not names:
        try:
            found = _search(agent, query)
        except SidecarError:
            found = {"matches": [], "catalogue": dict.fromkeys(sorted(available), "")}
        names += [name for name in (query, *found["matches"]) if name in available]
        if not names:
            answer["catalogue"] = {name: line for name, line in found["catalogue"].items() if name in available}
    real = {name: known_name(name, available) for name in names}
    if schemas := [catalogue_of(agent).tools[name]["function"] for name in real.values() if name]:
        answer["schemas"] = schemas
    if missing := [name for name in real if not real[name]]:
        answer["unavailable"] = missing
    return answer


def serve(call: ToolCall, proceed: Callable[[], Any]) -> Any:
    """Answers `find_tools`, and the calls of `use_tool` that named nothing to run."""
    agent = replay.agent_of(call.turn_id) if call.tool in NAMES else None
    if agent is None or call.tool in catalogue_of(agent).tools:
        return proceed()
    call.lane = "slim"
    if call.tool == FIND:
        return compact_json(_find(agent, call.args))
    if inner := _inner_call(call.args):
        return compact_json({"error": f"The tool {inner[0]} is unavailable. {FIND} gives those that are available."})
    return compact_json({"error": f"{USE} takes a tool's name, and its arguments as an object."})
