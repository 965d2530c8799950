"""Where Hermes turns a conversation into a model request."""

from typing import Any

from . import Seam

# Its input is in one format for every provider, and request middleware runs after it.
BUILD_REQUEST = Seam("run_agent", "AIAgent._build_api_kwargs", ("api_messages",), ("tools_for_api",))


def turn_id(agent: Any) -> str:
    return getattr(agent, "_current_turn_id", None) or ""


def sender(agent: Any) -> str:
    return str(getattr(agent, "_user_id", None) or "")


def stored_system_prompt(agent: Any) -> str:
    return getattr(agent, "_cached_system_prompt", None) or ""


def is_review(agent: Any) -> bool:
    """Hermes's background review is a fork that borrows the session's id and stores nothing."""
    return bool(getattr(agent, "_persist_disabled", False))


def parent_session(agent: Any) -> str:
    """The session that this one was branched or compacted from."""
    database = getattr(agent, "_session_db", None)
    row = database.get_session(agent.session_id) if database is not None else None
    return (row or {}).get("parent_session_id") or ""
