"""Kill-switches. They are read here as well as in the engine, because they must work when the engine does not."""

import os

from . import profile

_OFF = frozenset({"0", "false", "no", "off"})
_TOOLRUSH = {
    "read": "TOOLRUSH_FASTLANE",
    "search": "TOOLRUSH_SEARCH",
    "shell": "TOOLRUSH_PERSIST",
    "parallel": "TOOLRUSH_PARALLEL",
}


def _is_off(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _OFF


def off_switch(lane: str | None = None) -> str | None:
    """The variable or setting that turns off a lane, or with no lane the whole plugin."""
    variables = ("TALARIA", f"TALARIA_{lane.upper()}", _TOOLRUSH.get(lane)) if lane else ("TALARIA",)
    for variable in variables:
        if variable and _is_off(variable):
            return variable
    settings = profile.section_if_enabled()
    if settings is None:
        return "plugins.enabled"
    if settings.get("enabled") is False:
        return "talaria.enabled"
    section = settings.get(lane) if lane else None
    return f"talaria.{lane}.enabled" if isinstance(section, dict) and section.get("enabled") is False else None


def plugin_on() -> bool:
    return off_switch() is None


def lane_on(lane: str) -> bool:
    return off_switch(lane) is None
