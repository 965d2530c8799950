"""Each turn's question to the sidecar: which tools to list, and which schemas to supply."""

import functools
from typing import Any

from ... import sidecar, switches
from ..replay import Item, Section, Turn
from ..replay.journal import digest
from ..replay.messages import text_of
from . import bridge, exclusions, notes
from .catalogue import Catalogue, catalogue_of, compact_json, is_disconnected, name_of

_DEFAULT_DEADLINE_MS = 1000
_CALLS_AS_CONTEXT = 64


def _deadline_s(entry: str) -> float:
    deadline_ms = exclusions.setting(entry, "deadline_ms")
    return (deadline_ms if isinstance(deadline_ms, int) else _DEFAULT_DEADLINE_MS) / 1000


def _key(catalogue: Catalogue, name: str) -> str:
    """A tool whose parameters change gets a new key, so it is supplied again."""
    parameters = digest(compact_json(catalogue.tools[name]["function"].get("parameters")))
    return f"{notes.SUPPLIED}{catalogue.toolsets[name]} {name} {parameters}"


def _parse_key(key: str) -> tuple[str, str]:
    toolset, name, _ = key.removeprefix(notes.SUPPLIED).rsplit(" ", 2)
    return name, toolset


def _is_disabled(turn: Turn, name: str, toolset: str) -> bool:
    return name not in catalogue_of(turn.agent).tools and not is_disconnected(turn.agent, toolset)


def _is_outdated(turn: Turn, fixed: dict[str, Any]) -> bool:
    """Hermes's own list would change here too, so this costs no reset that it would not."""
    live = catalogue_of(turn.agent).tools
    return any(_is_disabled(turn, *entry) for entry in fixed["toolsets"].items()) or any(
        name in live and live[name]["function"].get("parameters") != tool["function"].get("parameters")
        for tool in (*fixed["tools"], *(turn.conversation.note(notes.DEFERRED) or ()))
        if (name := name_of(tool))
    )


def _withdraw_disabled(turn: Turn) -> bool:
    """Takes disabled tools out of the conversation. True if its list went with them."""
    fixed = turn.conversation.note(notes.LIST)
    if fixed and not _is_outdated(turn, fixed):
        turn.conversation.drop(lambda key, _: key.startswith(notes.SUPPLIED) and _is_disabled(turn, *_parse_key(key)))
        return False
    _fix_list(turn, None)
    return bool(fixed)


def _fix_list(turn: Turn, plan: dict[str, Any] | None) -> None:
    catalogue, conversation = catalogue_of(turn.agent), turn.conversation
    fixed = deferred = None
    if plan:
        tools = [*(catalogue.tools[name] for name in plan["listed"]), *plan["bridge"]]
        fixed = {
            "tools": tools,
            "chars": len(compact_json(tools)),
            "toolsets": {
                name: catalogue.toolsets[name] for name in (*plan["listed"], *plan["named"], *plan["deferred"])
            },
        }
        deferred = [catalogue.tools[name] for name in plan["deferred"]] or None
    else:
        # With no bridge, a supplied schema would be of no use.
        conversation.drop(lambda key, _: key.startswith(notes.SUPPLIED))
    if conversation.state.anchors and fixed != conversation.note(notes.LIST):
        conversation.reset()
    conversation.set_note(notes.DEFERRED, deferred)
    conversation.set_note(notes.LIST, fixed)


def _schemas_in_context(turn: Turn, catalogue: Catalogue) -> list[str]:
    keys = [key for key in turn.conversation.item_keys() if key.startswith(notes.SUPPLIED)]
    supplied = [
        name for key in keys if (name := _parse_key(key)[0]) in catalogue.tools and _key(catalogue, name) == key
    ]
    return [*supplied, *(name for names in bridge.found_in(turn.messages).values() for name in names)]


def _note_dry_run(turn: Turn, plan: dict[str, Any], before: dict[str, Any] | None) -> None:
    if plan["chosen"] or not before:
        before = {"listed": plan["listed"], "supplied": [], "tokens": 0}
    supplied = [*before["supplied"], *(schema["name"] for schema in plan["supplied"])]
    turn.conversation.set_note(
        notes.DRY_RUN, {**before, "supplied": supplied, "tokens": before["tokens"] + plan["addedTokens"]}
    )


def expect_prompt(*, user_message: Any = None, platform: str = "", **_: Any) -> None:
    """The sidecar encodes the prompt while Hermes is still putting the request together."""
    if switches.lane_on("slim"):
        sidecar.notify("slim.expect", {"prompt": text_of(user_message), "entry": platform})


def supply_schemas(turn: Turn) -> list[Section]:
    conversation, catalogue = turn.conversation, catalogue_of(turn.agent)
    afresh = _withdraw_disabled(turn) or turn.first
    if afresh:
        conversation.set_note(notes.EXCLUDED, None)
        conversation.set_note(notes.WITHHELD, exclusions.of_entry(turn.platform) if switches.lane_on("slim") else None)
    fixed, dry_run = conversation.note(notes.LIST), conversation.note(notes.DRY_RUN)
    if not (catalogue.tools and (afresh or fixed or dry_run) and switches.lane_on("slim")):
        return []
    question = {
        "session": turn.session,
        "entry": turn.platform,
        "sender": turn.sender,
        "prompt": turn.text,
        "previousReply": turn.previous_reply,
        "called": [name for _, name, _ in bridge.calls_in(turn.messages)][-_CALLS_AS_CONTEXT:],
        "inContext": dry_run["supplied"] if dry_run else _schemas_in_context(turn, catalogue),
        "hermesDefers": bool(catalogue.deferred),
        "review": turn.review,
    }
    if not afresh:
        listed = dry_run["listed"] if dry_run else [name_of(tool) for tool in fixed["tools"]]
        question |= {"listed": [name for name in listed if name not in bridge.NAMES], "dryRun": bool(dry_run)}
    plan = catalogue.ask(functools.partial(turn.ask, timeout_s=_deadline_s(turn.platform)), "slim.plan", question)
    if plan["chosen"]:
        _fix_list(turn, plan if plan["outcome"] == "slimmed" else None)
        conversation.set_note(notes.DRY_RUN, None)
    if plan["outcome"] == "dry_run":
        _note_dry_run(turn, plan, dry_run)
    if plan["outcome"] != "slimmed":
        return []
    conversation.set_note(notes.WITHHELD, None)
    conversation.set_note(notes.EXCLUDED, plan["excluded"] or None)
    items = [Item(_key(catalogue, schema["name"]), schema["text"]) for schema in plan["supplied"]]
    return [Section(plan["opening"], items, plan["closing"])]
