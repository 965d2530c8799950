"""One conversation's additions: what each message got, so that every later request can repeat it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...seams import replay as hermes
from . import thinking
from .journal import Journal
from .messages import with_block, with_cuts
from .turn import Cut, Message, Section

_PROCESS = os.urandom(8).hex()
_DAY_S = 86_400


@dataclass
class State:
    """What the journal keeps. A reference stands for an item's text."""

    writer: str = _PROCESS
    renewed_on_day: int = 0
    # The user messages of the last request.
    anchors: list[str] = field(default_factory=list)
    # By user message: [opening, [[key, reference], ...], closing] for each section of its block.
    blocks: dict[str, list[Any]] = field(default_factory=dict)
    # By user message, then by reply: the reference to its signed thinking.
    thinking: dict[str, dict[str, str]] = field(default_factory=dict)
    # Bytes that were sent have changed since, so no signature in the transcript holds.
    was_reset: bool = False
    # The digest of Hermes's system prompt, and the cuts made in it.
    system: str = ""
    cuts: list[Any] = field(default_factory=list)
    # By key: the reference to what a lane has decided for the whole conversation.
    notes: dict[str, str] = field(default_factory=dict)


class Conversation:
    def __init__(self, agent: Any) -> None:
        self.session: str = agent.session_id or ""
        self.turn_id = ""
        self.state = State()
        # Whether the last request differed from Hermes's own.
        self.is_altered = False
        self._journal = Journal()
        self._durable = bool(self.session) and not hermes.is_review(agent)
        self._stamp: object = None
        self._values: dict[str, Any] = {}

    def begin_turn(self, agent: Any, anchors: list[str], answered: int) -> None:
        """Catches up with other processes. The first `answered` user messages have a reply."""
        stamp = self._journal.stamp(self.session)
        if stamp != self._stamp:
            self._load(self.session)
            self._stamp = stamp
        elif answered and not self.state.anchors and (parent := hermes.parent_session(agent)):
            self._load(parent)
        known = self.state.anchors
        is_another = not answered and known[:1] != anchors[:1]
        # A turn went out without Talaria, so the provider now holds Hermes's own bytes.
        was_bypassed = self.state.writer != _PROCESS and answered > len(known) and self.continues(anchors)
        if is_another or was_bypassed:
            self.state = State()
        self.state.writer = _PROCESS
        self.keep_only(anchors[:-1])
        if self.state.renewed_on_day != (today := int(time.time() // _DAY_S)):
            self.state.renewed_on_day = today
            for reference in self._references():
                self._journal.renew(reference)

    def continues(self, anchors: list[str]) -> bool:
        """False once Hermes has compacted the history. An undo or a retry only changes its end."""
        return all(old == new for old, new in zip(self.state.anchors, anchors[:-1], strict=False))

    def keep_only(self, anchors: list[str]) -> None:
        """Lets go of what was added to messages that have left the history."""
        present = set(anchors)
        for by_anchor in (self.state.blocks, self.state.thinking):
            for anchor in by_anchor.keys() - present:
                del by_anchor[anchor]

    def item_keys(self) -> list[str]:
        return [key for items in self._item_lists() for key, _ in items]

    def item_chars(self, key_prefix: str) -> int:
        return sum(
            len(self._get(at)) for items in self._item_lists() for key, at in items if key.startswith(key_prefix)
        )

    def add(self, anchor: str, sections: Sequence[Section]) -> None:
        block = [
            [opening, [[key, self._put(key, text)] for key, text in items], closing]
            for opening, items, closing in sections
            if items
        ]
        if block:
            self.state.blocks.setdefault(anchor, []).extend(block)

    def note(self, key: str) -> Any:
        reference = self.state.notes.get(key)
        return reference and self._get(reference)

    def set_note(self, key: str, value: Any) -> None:
        if value is None:
            self.state.notes.pop(key, None)
        elif value != self.note(key):
            self.state.notes[key] = self._put(key, value)

    def drop(self, is_unwanted: Callable[[str, str], bool]) -> bool:
        """Takes items out of the messages that hold them, by key and reference."""
        dropped = False
        for items in self._item_lists():
            kept = [item for item in items if not is_unwanted(*item)]
            dropped |= len(kept) < len(items)
            items[:] = kept
        if dropped:
            self.reset()
        return dropped

    def drop_forgotten(self) -> bool:
        return self.drop(lambda _, reference: not self._journal.holds(reference) or self._get(reference) is None)

    def reset(self) -> None:
        """To be called when bytes that were sent change."""
        self.state.thinking.clear()
        self.state.was_reset = True

    def keep_thinking(self, reply: Message) -> None:
        reference = self._put(f"thinking:{self.session}", thinking.signed_fields(reply))
        self.state.thinking.setdefault(self.state.anchors[-1], {})[thinking.reply_name(reply)] = reference
        self.save()

    def save(self) -> None:
        self._values = {reference: self._values[reference] for reference in self._values.keys() & self._references()}
        if self._durable:
            self._journal.save(self.session, vars(self.state), self._references())
            self._stamp = self._journal.stamp(self.session)

    def replay(self, original: Sequence[Message], anchors: dict[str, int]) -> list[Message]:
        messages, state = list(original), self.state
        if state.cuts:
            messages[0] = with_cuts(messages[0], [Cut(*cut) for cut in state.cuts])
        for anchor, block in state.blocks.items():
            if text := self._render(block):
                messages[anchors[anchor]] = with_block(messages[anchors[anchor]], text)
        if state.thinking or state.was_reset:
            self._replay_thinking(messages, anchors)
        self.is_altered = bool(state.cuts or state.blocks or state.was_reset)
        return messages

    def _replay_thinking(self, messages: list[Message], anchors: dict[str, int]) -> None:
        kept_at = {position: self.state.thinking.get(anchor, {}) for anchor, position in anchors.items()}
        kept: dict[str, str] = {}
        for position, message in enumerate(messages):
            kept = kept_at.get(position, kept)
            if message.get("role") != "assistant":
                continue
            if kept and (reference := kept.get(thinking.reply_name(message))):
                messages[position] = {**message, **(self._get(reference) or {})}
            elif self.state.was_reset and thinking.is_signed(message):
                messages[position] = thinking.unsigned(message)

    def _render(self, block: list[Any]) -> str:
        return "\n\n".join(
            "\n".join((opening, *(self._get(reference) for _, reference in items), closing)).strip()
            for opening, items, closing in block
            if items
        )

    def _item_lists(self) -> Iterator[list[Any]]:
        return (items for block in self.state.blocks.values() for _, items, _ in block)

    def _references(self) -> set[str]:
        return {
            *self.state.notes.values(),
            *(reference for items in self._item_lists() for _, reference in items),
            *(reference for replies in self.state.thinking.values() for reference in replies.values()),
        }

    def _put(self, key: str, value: Any) -> str:
        reference = self._journal.put(key, value)
        self._values[reference] = value
        return reference

    def _get(self, reference: str) -> Any:
        if reference not in self._values:
            self._values[reference] = self._journal.get(reference)
        return self._values[reference]

    def _load(self, session: str) -> None:
        saved = self._journal.load(session)
        if isinstance(saved, dict) and saved.keys() == vars(self.state).keys():
            self.state = State(**saved)
