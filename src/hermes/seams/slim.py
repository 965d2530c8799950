"""Where Hermes keeps its tools, and its count of what requests have used."""

from typing import Any

from . import Seam, SeamError

REGISTRY = Seam("tools.registry", "registry")
TOOLSET_OF = Seam("tools.registry", "ToolRegistry.get_toolset_for_tool", ("name",))
# A new parameter here could be a new way to withhold tools from an agent.
TOOL_DEFINITIONS = Seam(
    "model_tools",
    "get_tool_definitions",
    ("enabled_toolsets", "disabled_toolsets", "quiet_mode", "skip_tool_search_assembly"),
)
TRANSPORT = Seam("run_agent", "AIAgent._get_transport")

# Hermes's own tool search puts these in the place of the tools that it defers.
DEFERRED_CALL = "tool_call"
TOOL_SEARCH_NAMES = frozenset({"tool_search", "tool_describe", DEFERRED_CALL})
# Where a newer Hermes has this tool, its search also finds hosted tools, which are in no list.
HOSTED_TOOLS_SIGN, HOSTED_PREFIX = "manage_connections", "connectors__"

_COUNTERS = {
    "inputTokens": "session_input_tokens",
    "outputTokens": "session_output_tokens",
    "cacheReadTokens": "session_cache_read_tokens",
    "cacheWriteTokens": "session_cache_write_tokens",
    "costUsd": "session_estimated_cost_usd",
}


def check_registry() -> None:
    """A catalogue is kept until the registry's count of changes moves."""
    registry = type(REGISTRY.get())()
    before = getattr(registry, "_generation", None)
    schema = {"name": "probe", "description": "", "parameters": {"type": "object", "properties": {}}}
    registry.register(name="probe", toolset="probes", schema=schema, handler=lambda *_, **__: "")
    if getattr(registry, "_generation", None) == before or registry.get_toolset_for_tool("probe") != "probes":
        raise SeamError("Hermes's registry keeps its tools in a new way")


def registry_generation() -> int:
    return int(REGISTRY.get()._generation)


def toolset_of(name: str) -> str:
    return REGISTRY.get().get_toolset_for_tool(name) or ""


def tools_before_deferral(agent: Any) -> list[Any]:
    scope = {"enabled_toolsets": agent.enabled_toolsets, "disabled_toolsets": agent.disabled_toolsets}
    return list(TOOL_DEFINITIONS.get()(**scope, quiet_mode=True, skip_tool_search_assembly=True))


def in_provider_format(agent: Any, tool: Any) -> Any:
    return agent._get_transport().convert_tools([tool])[0]


def usage_so_far(agent: Any) -> dict[str, float]:
    return {field: getattr(agent, counter, 0) or 0 for field, counter in _COUNTERS.items()}
