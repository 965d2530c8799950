"""One conversation's additions: what each message got, so that every later request can repeat it."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from ...seams import replay as hermes
from .journal import Journal, digest
from .messages import text_of, with_block, with_cuts
from .turn import Cut, Message, Section

_PROCESS = os.urandom(8).hex()


def _blank_state() -> dict[str, Any]:
    return {
        "writer": _PROCESS,
        # The user messages of the last request.
        "anchors": [],
        # For each of them that has a block: [opening, [[key, reference], ...], closing] for each section.
        "blocks": {},
        # The digest of Hermes's system prompt, and the cuts made in it.
        "system": "",
        "cuts": [],
        # For each lane, what it has decided for the whole conversation.
        "notes": {},
    }


class Conversation:
    def __init__(self, agent: Any) -> None:
        self.session: str = agent.session_id or ""
        self.journal = Journal()
        self.turn_id = ""
        self.state = _blank_state()
        self._durable = bool(self.session) and not hermes.is_review(agent)
        self._stamp: object = None
        self._values: dict[str, Any] = {}

    @property
    def notes(self) -> dict[str, Any]:
        return self.state["notes"]  # type: ignore[no-any-return]

    def begin_turn(self, agent: Any, anchors: list[str], answered: list[str]) -> None:
        """Catches up with other processes. `answered` are the user messages that have a reply."""
        stamp = self.journal.stamp(self.session)
        if stamp != self._stamp:
            self._adopt(self.journal.load(self.session))
            self._stamp = stamp
        elif answered and not self.state["anchors"] and (parent := hermes.parent_session(agent)):
            self._adopt(self.journal.load(parent))
        known = self.state["anchors"]
        is_another = not answered and known[:1] != anchors[:1]
        # A turn went out without Talaria, so the provider now holds Hermes's own bytes.
        was_bypassed = self.state["writer"] != _PROCESS and len(answered) > len(known) and self.continues(anchors)
        if is_another or was_bypassed:
            self.state = _blank_state()
        self.state["writer"] = _PROCESS
        self.state["blocks"].pop(anchors[-1], None)

    def continues(self, anchors: list[str]) -> bool:
        """False once Hermes has compacted the history. An undo or a retry only changes its end."""
        return all(old == new for old, new in zip(self.state["anchors"], anchors[:-1], strict=False))

    def keep_only(self, anchors: list[str]) -> None:
        present = set(anchors)
        self.state["anchors"] = anchors
        self.state["blocks"] = {anchor: block for anchor, block in self.state["blocks"].items() if anchor in present}

    def keys(self) -> list[str]:
        return [key for block in self.state["blocks"].values() for _, items, _ in block for key, _ in items]

    def add(self, anchor: str, sections: Sequence[Section]) -> None:
        block = [
            [opening, [[key, self.put(key, text)] for key, text in items], closing]
            for opening, items, closing in sections
            if items
        ]
        if block:
            self.state["blocks"].setdefault(anchor, []).extend(block)

    def put(self, key: str, value: Any) -> str:
        reference = self.journal.put(key, value)
        self._values[reference] = value
        return reference

    def get(self, reference: str) -> Any:
        if reference not in self._values:
            self._values[reference] = self.journal.get(reference)
        return self._values[reference]

    def drop_forgotten(self, holds: Callable[[str], bool]) -> bool:
        dropped = False
        for block in self.state["blocks"].values():
            for _, items, _ in block:
                kept = [item for item in items if holds(item[1]) and self.get(item[1]) is not None]
                dropped |= len(kept) < len(items)
                items[:] = kept
        if dropped:
            self._values.clear()
        return dropped

    def save(self) -> None:
        if self._durable:
            self.journal.save(self.session, self.state)
            self._stamp = self.journal.stamp(self.session)

    def replay(self, messages: list[Message], anchors: dict[str, int]) -> None:
        """Puts the additions into `messages`, a list of the request's own."""
        if self.state["cuts"] and self.state["system"] == digest(system_prompt(messages)):
            messages[0] = with_cuts(messages[0], [Cut(*cut) for cut in self.state["cuts"]])
        for anchor, block in self.state["blocks"].items():
            if anchor in anchors and (text := self._render(block)):
                messages[anchors[anchor]] = with_block(messages[anchors[anchor]], text)

    def _render(self, block: list[Any]) -> str:
        return "\n\n".join(
            "\n".join((opening, *(self.get(reference) for _, reference in items), closing)).strip()
            for opening, items, closing in block
            if items
        )

    def _adopt(self, state: Any) -> None:
        if isinstance(state, dict) and state.keys() == self.state.keys():
            self.state = state


def system_prompt(messages: Sequence[Message]) -> str:
    return text_of(messages[0].get("content"), "") if messages[0].get("role") == "system" else ""
