"""Reads and edits messages in Hermes's own format. An edit gives a copy: the originals are the transcript's."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from .journal import digest
from .turn import Cut, Message

_OPENING_CHARS = 200


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def text_of(content: Any, separator: str = "\n") -> str:
    if isinstance(content, list):
        return separator.join(part["text"] for part in content if _is_text(part))
    return content if isinstance(content, str) else ""


def has_image(content: Any) -> bool:
    return isinstance(content, list) and any(
        isinstance(part, dict) and "image" in str(part.get("type")) for part in content
    )


def opening_of(message: Message) -> str:
    """The first line outlasts cache markers, other plugins' context, and the loss of images when Hermes stores it."""
    return text_of(message.get("content")).lstrip()[:_OPENING_CHARS].partition("\n")[0].rstrip()


def system_prompt(messages: Sequence[Message]) -> str:
    return text_of(messages[0].get("content"), "") if messages[0].get("role") == "system" else ""


def user_anchors(messages: Sequence[Message]) -> dict[str, int]:
    """Names each user message, in order, and gives its position."""
    anchors: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for position, message in enumerate(messages):
        if message.get("role") == "user":
            line = opening_of(message)
            repeats[line] = repeats.get(line, 0) + 1
            anchors[digest(f"{repeats[line]} {line}")] = position
    return anchors


def exchanges(messages: Sequence[Message], asked_at: Sequence[int]) -> list[tuple[str, str]]:
    """Each of these user messages but the last, with the last text in reply to it."""

    def last_reply(between: Sequence[Message]) -> str:
        replies = (message for message in reversed(between) if message.get("role") == "assistant")
        return next(filter(None, (text_of(reply.get("content")) for reply in replies)), "")

    return [(text_of(messages[at].get("content")), last_reply(messages[at:end])) for at, end in pairwise(asked_at)]


def with_block(message: Message, block: str) -> Message:
    """Hermes turns a text into a part while it carries a cache marker, so both forms must get the same bytes."""
    content = message.get("content")
    if not isinstance(content, list) or not content:
        return {**message, "content": f"{text_of(content).strip()}\n\n{block}"}
    *earlier, last = content
    if _is_text(last):
        return {**message, "content": [*earlier, {**last, "text": f"{last['text'].strip()}\n\n{block}"}]}
    last, added = dict(last), {"type": "text", "text": block}
    if "cache_control" in last:
        added["cache_control"] = last.pop("cache_control")
    return {**message, "content": [*earlier, last, added]}


def _cut_text(text: str, offset: int, cuts: Sequence[Cut]) -> str:
    for start, end, replacement in sorted(cuts, reverse=True):
        if start < offset + len(text) and (end > offset or start == offset):
            head = text[: start - offset] + replacement if start >= offset else ""
            text = head + text[end - offset :]
    return text


def with_cuts(message: Message, cuts: Sequence[Cut]) -> Message:
    """Offsets count through all text parts, since newer Hermes splits the system prompt to cache it in two."""
    content = message["content"]
    if isinstance(content, str):
        return {**message, "content": _cut_text(content, 0, cuts)}
    parts, offset = [], 0
    for part in content:
        if not _is_text(part):
            parts.append(part)
            continue
        if text := _cut_text(part["text"], offset, cuts):
            parts.append({**part, "text": text})
        offset += len(part["text"])
    return {**message, "content": parts}
