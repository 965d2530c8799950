"""Where Hermes keeps its tools, and its count of what requests have used."""

from typing import Any

from . import Seam

REGISTRY = Seam("tools.registry", "registry")
TOOL_DEFINITIONS = Seam("model_tools", "get_tool_definitions")

# Hermes's own tool search puts these in the place of the tools that it defers.
DEFERRED_CALL = "tool_call"
TOOL_SEARCH_NAMES = frozenset({"tool_search", "tool_describe", DEFERRED_CALL})

_COUNTERS = {
    "inputTokens": "session_input_tokens",
    "outputTokens": "session_output_tokens",
    "cacheReadTokens": "session_cache_read_tokens",
    "cacheWriteTokens": "session_cache_write_tokens",
    "costUsd": "session_estimated_cost_usd",
}


def registry_generation() -> int:
    return getattr(REGISTRY.get(), "_generation", 0)


def toolset_of(name: str) -> str:
    return REGISTRY.get().get_toolset_for_tool(name) or ""


def tools_before_deferral(agent: Any) -> list[Any]:
    scope = {"enabled_toolsets": agent.enabled_toolsets, "disabled_toolsets": agent.disabled_toolsets}
    return list(TOOL_DEFINITIONS.get()(**scope, quiet_mode=True, skip_tool_search_assembly=True))


def in_provider_format(agent: Any, tool: Any) -> Any:
    return agent._get_transport().convert_tools([tool])[0]


def usage_so_far(agent: Any) -> dict[str, float]:
    return {field: getattr(agent, counter, 0) or 0 for field, counter in _COUNTERS.items()}
