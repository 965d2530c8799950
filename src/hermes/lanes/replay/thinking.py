"""Thinking that a provider has signed over the bytes before it.

Once Talaria has changed those bytes, the signature holds only with Talaria's additions. It is then kept in the journal
and not in the transcript, so that a conversation resumed without Talaria sends none that would be rejected.
"""

from typing import Any

from .journal import digest
from .messages import opening_of
from .turn import Message

_FIELDS = ("reasoning_details", "anthropic_content_blocks")


def is_signed(message: Message) -> bool:
    details = message.get("reasoning_details")
    return isinstance(details, list) and any(
        isinstance(detail, dict) and (detail.get("signature") or detail.get("type") == "redacted_thinking")
        for detail in details
    )


def signed_fields(message: Message) -> dict[str, Any]:
    fields = {name: message[name] for name in _FIELDS if message.get(name)}
    if blocks := fields.get("anthropic_content_blocks"):
        # Hermes fills in each input from the message's own calls, which it has redacted.
        fields["anthropic_content_blocks"] = [{**block, "input": {}} if "input" in block else block for block in blocks]
    return fields


def unsigned(message: Message) -> Message:
    return {name: value for name, value in message.items() if name not in _FIELDS}


def reply_name(message: Message) -> str:
    """Tells a reply from the others to the same user message."""
    calls = message.get("tool_calls")
    return digest(str(calls[0].get("id")) if calls else opening_of(message))


def is_refusal(error: Exception) -> bool:
    text = str(error).lower()
    return "thinking" in text and ("signature" in text or "modified" in text)
