"""Tells the sidecar what each request held and cost, in numbers and tool names only."""

from collections.abc import Sequence
from typing import Any

from ... import sidecar, switches
from ...seams import replay as hermes_turn
from ...seams import slim as hermes
from .. import replay
from ..replay import Message, Request
from ..replay.messages import system_prompt, text_of
from . import bridge, notes
from .catalogue import catalogue_of


def _chars(messages: Sequence[Message]) -> int:
    return sum(len(text_of(message.get("content"))) for message in messages) + sum(
        len(call["function"]["arguments"]) for message in messages for call in message.get("tool_calls") or ()
    )


def measure(request: Request) -> None:
    agent, conversation = request.agent, request.conversation
    fixed, dry_run = conversation.note(notes.LIST), conversation.note(notes.DRY_RUN)
    stock, supplied = catalogue_of(agent).offered_chars, conversation.item_chars(notes.SUPPLIED)
    system = len(system_prompt(request.messages))
    chars = {
        "stock": stock,
        "tools": fixed["chars"] if fixed else stock,
        "supplied": supplied,
        "system": system,
        "history": _chars(request.messages) - system - supplied,
    }
    agent.talaria_request = (
        {"chars": chars, "dryRunTokens": dry_run and dry_run["tokens"]},
        hermes.usage_so_far(agent),
    )


def report(agent: Any, reply: Message) -> None:
    """Hermes has added the provider's figures to its own count by the time that it builds the reply."""
    measured = vars(agent).pop("talaria_request", None)
    if measured is None or not switches.plugin_on():
        return
    sizes, before = measured
    record = {
        "session": replay.conversation_of(agent).session,
        "entry": agent.platform or "",
        "sender": hermes_turn.sender(agent),
        "model": agent.model,
        "review": hermes_turn.is_review(agent),
        "called": [name for _, name, _ in bridge.calls_in([reply])],
        "usage": {field: total - before[field] for field, total in hermes.usage_so_far(agent).items()},
    }
    sidecar.notify("slim.record", {**record, **sizes})
