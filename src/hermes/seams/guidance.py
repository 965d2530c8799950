"""Where Hermes keeps a turn's messages, and how it hides secrets."""

from typing import Any

from . import Seam

REDACT = Seam("agent.redact", "redact_sensitive_text")


def redact(text: str) -> str:
    """Hides secrets even where the user has turned redaction off."""
    return str(REDACT.get()(text, force=True))


def transcript(agent: Any) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The conversation up to the current turn's user message, and what came after it."""
    messages = list(getattr(agent, "_session_messages", None) or ())
    asked = [position for position, message in enumerate(messages) if message.get("role") == "user"]
    # Hermes adds user messages of its own in mid-turn, so the last one is only the second choice.
    position = getattr(agent, "_persist_user_message_idx", None)
    start = 1 + (position if position in asked else max(asked, default=-1))
    return messages[:start], messages[start:]
