"""Passes a session's exports to the background and pty processes that Hermes starts itself."""

import inspect
import shlex
from typing import Any

from ... import switches
from ...seams import shell as seams
from . import sessions

# Hermes starts a login shell, whose scripts may reset PATH, so the exports are made after those. They travel in a
# variable because Hermes saves the command line to disk.
_CARRIER = "__talaria_exports"


def spawn_local(*args: Any, **options: Any) -> Any:
    exports = sessions.current().exports
    if not exports or not switches.lane_on("shell"):
        return seams.SPAWN_LOCAL.stock(*args, **options)
    steps = [
        f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
        for name, value in {**exports, _CARRIER: None}.items()
    ]
    call = inspect.signature(seams.SPAWN_LOCAL.stock).bind(*args, **options)
    command = call.arguments["command"]
    call.arguments["command"] = f'eval "${_CARRIER}"; {command}'
    call.arguments["env_vars"] = {**(call.arguments.get("env_vars") or {}), _CARRIER: "\n".join(steps)}
    process = seams.SPAWN_LOCAL.stock(*call.args, **call.kwargs)
    process.command = command
    return process
