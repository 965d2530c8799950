"""What the replay step and the lanes that build on it hand each other."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ... import sidecar

if TYPE_CHECKING:
    from .conversation import Conversation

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
    conversation: "Conversation"
    # The user's words, without what other plugins have added.
    text: str = ""
    has_image: bool = False
    # The last few exchanges, oldest first: what the user said, and the last text in reply.
    history: Sequence[tuple[str, str]] = ()
    # Nothing was sent before, or Hermes has just compacted and rebuilt its prompt: no cached prefix can be lost.
    first: bool = False
    # A fork of the conversation for Hermes's background review. What it adds is not kept.
    review: bool = False
    # The keys of the items that earlier messages still hold, oldest first.
    keys: Sequence[str] = ()
    # The request's messages as Hermes made them. They are not to be changed.
    messages: Sequence[Message] = ()
    # As it goes out, once the system editors have run.
    system_prompt: str = ""
    _started_at: float = field(default_factory=time.monotonic)

    @property
    def previous_reply(self) -> str:
        return next((reply for _, reply in reversed(self.history) if reply), "")

    def ask(self, method: str, fields: Any, body: bytes = b"", *, timeout_s: float = 1.0) -> Any:
        """Calls the sidecar. Only a first request waits for it to start, for 1 s among all lanes."""
        wait_s = max(0.0, self._started_at + 1 - time.monotonic()) if self.first else 0
        return sidecar.call(method, fields, body, timeout_s=timeout_s, start_wait_s=wait_s).fields


@dataclass
class Request:
    """A request in Hermes's own format. `messages` is its own list, but the messages in it are shared."""

    agent: Any
    conversation: "Conversation"
    messages: list[Message]
    tools: list[Any]
