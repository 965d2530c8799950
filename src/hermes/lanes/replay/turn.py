"""What the replay step and the lanes that build on it hand each other."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ... import sidecar

Message = dict[str, Any]


class Item(NamedTuple):
    """Text that stays in the conversation until its key is forgotten. Start keys with their kind: `memory:12`."""

    key: str
    text: str


class Section(NamedTuple):
    """A part of the turn's block, one item a line. It is left out, fence and all, while it has no item."""

    opening: str
    items: Sequence[Item]
    closing: str = ""


class Cut(NamedTuple):
    """Sends `text` in the place of `prompt[start:end]`."""

    start: int
    end: int
    text: str = ""


@dataclass
class Turn:
    agent: Any
    session: str
    id: str
    platform: str
    sender: str
    # The user's words, without what other plugins have added.
    text: str
    has_image: bool
    previous_reply: str
    # Nothing was sent before, or Hermes has just compacted and rebuilt its prompt: no cached prefix can be lost.
    first: bool
    # A fork of the conversation for Hermes's background review. What it adds is not kept.
    review: bool
    # The keys of the items that earlier messages still hold, oldest first.
    keys: list[str]
    _started_at: float = field(default_factory=time.monotonic)

    def ask(self, method: str, fields: Any, body: bytes = b"", *, timeout_s: float = 1.0) -> Any:
        """Calls the sidecar. Only a first request waits for it to start, for 1 s among all lanes."""
        wait_s = max(0.0, self._started_at + 1 - time.monotonic()) if self.first else 0
        return sidecar.call(method, fields, body, timeout_s=timeout_s, start_wait_s=wait_s).fields
