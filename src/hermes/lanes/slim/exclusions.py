"""Keeps excluded tools out of a conversation whose list the engine has not chosen: it is down, or in a dry run.

Like the switches, these settings are read here as well as in the engine, because they must hold when it does not run.
"""

from typing import Any

from ... import profile
from ..replay import Conversation
from . import notes
from .catalogue import catalogue_of


def _layers(entry: str) -> list[dict[str, Any]]:
    """The entry point's settings as the user wrote them. The strongest comes first."""
    slim = profile.settings_section().get("slim") or {}
    profiles = {str(name).strip().lower(): keys for name, keys in (slim.get("profiles") or {}).items()}
    return [layer for layer in (profiles.get(entry.lower()), profiles.get("default"), slim) if isinstance(layer, dict)]


def setting(entry: str, key: str) -> Any:
    return next((layer[key] for layer in _layers(entry) if key in layer), None)


def _names(entry: str, key: str) -> list[str]:
    lists = (layer.get(key) or [] for layer in _layers(entry))
    return [str(name).strip().lower() for names in lists for name in (names if isinstance(names, list) else [names])]


def of_entry(entry: str) -> dict[str, Any] | None:
    """What the settings exclude, if anything."""
    rules = {
        "tools": _names(entry, "always_exclude"),
        "toolsets": _names(entry, "disabled_toolsets"),
        "mcp": setting(entry, "include_mcp_tools") is False,
        "native": setting(entry, "include_native_tools") is False,
    }
    return rules if any(rules.values()) and setting(entry, "enabled") is not False else None


def withheld(agent: Any, conversation: Conversation) -> set[str]:
    if not (rules := conversation.note(notes.WITHHELD)):
        return set()

    def is_excluded(name: str, toolset: str) -> bool:
        is_mcp = name.startswith("mcp_") or toolset.startswith("mcp-")
        is_named = name in rules["tools"] or not {toolset, toolset.removeprefix("mcp-")}.isdisjoint(rules["toolsets"])
        return is_named or bool(rules["mcp" if is_mcp else "native"])

    return {
        name for name, toolset in catalogue_of(agent).toolsets.items() if is_excluded(name.lower(), toolset.lower())
    }
