"""Talaria's adapter for Hermes Agent. The work itself is done by the sidecar."""

from typing import Any

from . import commands, switches


def register(ctx: Any) -> None:
    commands.register(ctx)
    if not switches.plugin_on():
        return
    from . import lifecycle

    lifecycle.register(ctx)
