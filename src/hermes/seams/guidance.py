"""Where Hermes keeps a turn's messages, and how it hides secrets."""

import re
from typing import Any

from . import Seam

# It often gains an option. It is only called, so the lane's probe checks it in the place of a list of parameters.
REDACT = Seam("agent.redact", "redact_sensitive_text")
# The redactor's search for assignments is cubic in the length of a dotted word, so it only gets short texts.
_MAX_CHARS = 500
_LONG_WORD = re.compile(r"(?<!\S)(\S{100})\S{200,}")


def redact(text: str) -> str:
    """The start of `text` without secrets, even where the user has turned redaction off."""
    return str(REDACT.get()(_LONG_WORD.sub(r"\1…", text[:_MAX_CHARS]), force=True))


def holds_secret(text: str) -> bool:
    return redact(text) != text[:_MAX_CHARS]


def redact_tokens(text: str) -> str:
    """Hides the secrets that are known by their own shape, which are those that a path or a URL can hold."""
    return str(REDACT.get()(_LONG_WORD.sub(r"\1…", text), force=True, code_file=True))


def transcript(agent: Any) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The conversation up to the current turn's user message, and what came after it."""
    messages = list(getattr(agent, "_session_messages", None) or ())
    asked = [position for position, message in enumerate(messages) if message.get("role") == "user"]
    # Hermes adds user messages of its own in mid-turn, so the last one is only the second choice.
    position = getattr(agent, "_persist_user_message_idx", None)
    start = 1 + (position if position in asked else max(asked, default=-1))
    return messages[:start], messages[start:]
