"""Every tool that Hermes has enabled for an agent, with those that its own tool search defers."""

import json
from collections.abc import Callable
from typing import Any

from ...seams import slim as hermes
from ..replay.journal import digest

Tool = dict[str, Any]


def name_of(tool: Tool) -> str:
    """Empty for a server tool, which is no function."""
    return str((tool.get("function") or {}).get("name") or "")


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def without_marker(tool: Tool) -> Tool:
    return {key: value for key, value in tool.items() if key != "cache_control"}


class Catalogue:
    def __init__(self, agent: Any, stamp: object) -> None:
        self.stamp = stamp
        # Held so that no other list can take its id, which is part of the stamp.
        self.offered: list[Tool] = agent.tools or []
        self.offered_chars = len(compact_json(self.offered))
        self.tools = {name: without_marker(tool) for tool in self.offered if (name := name_of(tool))}
        self.deferred: set[str] = set()
        if self.tools.keys() >= hermes.TOOL_SEARCH_NAMES:
            everything = {name_of(tool): tool for tool in hermes.tools_before_deferral(agent)}
            self.deferred = everything.keys() - self.tools.keys()
            self.tools = {**everything, **self.tools}
        self.has_hosted_tools = self.tools.keys() >= {hermes.HOSTED_TOOLS_SIGN, hermes.DEFERRED_CALL}
        self.toolsets = {name: hermes.toolset_of(name) for name in self.tools}
        self._id = digest(self._as_json())

    def ask(self, call: Callable[[str, Any, bytes], Any], method: str, fields: dict[str, Any]) -> Any:
        """Calls the sidecar, and sends the schemas only if it does not hold them."""
        fields = {**fields, "catalogue": self._id}
        answer = call(method, fields, b"")
        return call(method, fields, self._as_json().encode()) if answer is None else answer

    def _as_json(self) -> str:
        # Where the bridge does all the work of Hermes's search tools, they are not ranked. They stay callable.
        replaced = hermes.TOOL_SEARCH_NAMES if self.deferred and not self.has_hosted_tools else ()
        names = [name for name in self.tools if name not in replaced]
        return json.dumps([{**self.tools[name], "toolset": self.toolsets[name]} for name in names])


def catalogue_of(agent: Any) -> Catalogue:
    stamp = (id(agent.tools), len(agent.tools or ()), hermes.registry_generation())
    catalogue = getattr(agent, "talaria_catalogue", None)
    if catalogue is None or catalogue.stamp != stamp:
        catalogue = agent.talaria_catalogue = Catalogue(agent, stamp)
    return catalogue


def is_disconnected(agent: Any, toolset: str) -> bool:
    """Whether a missing tool belongs to an MCP server that is down. Otherwise the user has disabled it."""
    from hermes_cli.config import load_config_readonly

    if not toolset.startswith("mcp-") or toolset in catalogue_of(agent).toolsets.values():
        return False
    server = toolset.removeprefix("mcp-")
    settings = (load_config_readonly().get("mcp_servers") or {}).get(server) or {}
    return (
        settings.get("enabled") is not False
        and {toolset, server}.isdisjoint(agent.disabled_toolsets or ())
        and (agent.enabled_toolsets is None or not {toolset, server, "all", "*"}.isdisjoint(agent.enabled_toolsets))
    )
