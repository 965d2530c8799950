"""Where Hermes turns a conversation into a model request."""

import functools
import inspect
from typing import Any

from . import Seam, SeamError

# Its input is in one format for every provider, and request middleware runs after it.
BUILD_REQUEST = Seam("agent.chat_completion_helpers", "build_api_kwargs", ("agent", "api_messages"), ("tools_for_api",))
# Makes the transcript's message from a response.
BUILD_REPLY = Seam(
    "agent.chat_completion_helpers", "build_assistant_message", ("agent", "assistant_message", "finish_reason")
)
# Asks for a summary at the iteration limit. Depending on the release and the provider, it bypasses BUILD_REQUEST.
SUMMARISE = Seam("run_agent", "AIAgent._handle_max_iterations")


def check_forwarding() -> None:
    """The agent's methods must look these functions up on each call, or replacing them would do nothing."""
    for seam, method, args in (
        (BUILD_REQUEST, "_build_api_kwargs", ([],)),
        (BUILD_REPLY, "_build_assistant_message", (None, "stop")),
    ):
        forwarder = Seam("run_agent", f"AIAgent.{method}").get()
        seam.replace(lambda *_, **__: "reached")
        try:
            if forwarder(None, *args) != "reached":
                raise SeamError(f"Hermes's AIAgent.{method} no longer calls {seam.name}")
        finally:
            seam.restore()


class _AgentWith:
    """An agent with other attributes. Swapping its own would race with the threads that read or refresh them."""

    def __init__(self, agent: Any, **attributes: Any) -> None:
        vars(self).update(attributes, _agent=agent)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._agent, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._agent, name, value)


@functools.cache
def _takes_tools(build: Any) -> bool:
    return "tools_for_api" in inspect.signature(build).parameters


def build_with_tools(agent: Any, messages: list[Any], tools: list[Any]) -> Any:
    build = BUILD_REQUEST.stock
    if tools is agent.tools:
        return build(agent, messages)
    if _takes_tools(build):
        return build(agent, messages, tools_for_api=tools)
    return build(_AgentWith(agent, tools=tools), messages)


def with_system_prompt(agent: Any, prompt: str) -> Any:
    return _AgentWith(agent, _cached_system_prompt=prompt)


def turn_id(agent: Any) -> str:
    return getattr(agent, "_current_turn_id", None) or ""


def sender(agent: Any) -> str:
    return str(getattr(agent, "_user_id", None) or "")


def stored_system_prompt(agent: Any) -> str:
    return getattr(agent, "_cached_system_prompt", None) or ""


def is_review(agent: Any) -> bool:
    """Hermes's background review is a fork that borrows the session's id and stores nothing."""
    return bool(getattr(agent, "_persist_disabled", False))


def skips_memory(agent: Any) -> bool:
    """Hermes does not keep its `skip_memory` argument. It shows as no store, where the settings would give one."""
    if getattr(agent, "_memory_store", True) is not None:
        return False
    from hermes_cli.config import load_config_readonly

    settings = load_config_readonly().get("memory") or {}
    return bool(settings.get("memory_enabled") or settings.get("user_profile_enabled"))


def parent_session(agent: Any) -> str:
    """The session that this one was branched or compacted from."""
    database = getattr(agent, "_session_db", None)
    row = database.get_session(agent.session_id) if database is not None else None
    return (row or {}).get("parent_session_id") or ""
