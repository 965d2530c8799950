"""Asks the sidecar for a turn's block."""

from typing import Any

from ... import caller, profile, switches
from ...seams.memory import SCAN
from ..memory.scan import is_hostile
from ..replay import Item, Section, Turn
from . import tracing

_LANES = ("memory", "rules", "task", "trace")
_DEFAULT_DEADLINE_MS = 1000
# The sidecar answers by its deadline with what it has. This is for one that does not answer at all.
_GRACE_S = 0.25
_MAX_RECALLS = 4
_MAX_EARLIER_CHARS = 8000


def _timeout_s() -> float:
    section = profile.settings_section().get("guidance")
    deadline_ms = section.get("deadline_ms") if isinstance(section, dict) else None
    return (deadline_ms if isinstance(deadline_ms, int) else _DEFAULT_DEADLINE_MS) / 1000 + _GRACE_S


def _passes_scan(text: str) -> bool:
    return SCAN.exists() and not is_hostile(text)


def _guide(turn: Turn, who: caller.Caller) -> dict[str, Any]:
    hostile: list[str] = []
    fields = {
        "caller": who,
        "prompt": turn.text,
        "history": [
            {"prompt": prompt[:_MAX_EARLIER_CHARS], "reply": reply[-_MAX_EARLIER_CHARS:]}
            for prompt, reply in turn.history
        ],
        "systemPrompt": turn.system_prompt,
        "held": turn.keys,
        "hostile": hostile,
        "learn": not caller.is_automated(turn.platform),
    }
    for _ in range(_MAX_RECALLS):
        guided: dict[str, Any] = turn.ask("guideTurn", fields, timeout_s=_timeout_s())
        found = [memory["key"] for memory in guided["memories"] if not _passes_scan(memory["text"])]
        if not found:
            break
        hostile += found
        fields["learn"] = False
    for holder, name in ((guided, "memories"), *((section, "items") for section in guided["sections"])):
        holder[name] = [item for item in holder[name] if item["key"] not in hostile]
    return guided


def sections_for(turn: Turn) -> list[Section]:
    # With every lane off, what the conversation holds must still be checked for deletions.
    if turn.review or not (turn.keys or any(map(switches.lane_on, _LANES))):
        return []
    who = caller.current(turn.session)
    record = tracing.begin_turn(turn, who)
    record.guided = guided = _guide(turn, who)
    # The engine has erased their files, but a full disk leaves items in this process.
    turn.conversation.drop(lambda key, _: key in guided["withdrawn"])
    return [
        Section(section["opening"], [Item(**item) for item in section["items"]], section["closing"])
        for section in guided["sections"]
    ]
