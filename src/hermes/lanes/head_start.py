"""In a repository, gets ready for a turn's first tool calls while the model is thinking."""

import contextvars
import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import switches, tool_call
from ..seams.shell import TERMINAL_CONFIG
from ..tool_call import ToolCall
from . import local_files, replay
from .slim.catalogue import name_of

# By then the request is on its way, so this work does not hold it up.
_DELAY_S = 0.05

_log = logging.getLogger("talaria")
# By the tool that it serves. Each runs as a call of that tool.
_steps: dict[str, Callable[[ToolCall], None]] = {}


def _is_in_repository(folder: Path) -> bool:
    """A home folder that is kept in git makes no project of all that lies in it."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return any((place / ".git").exists() for place in (folder, *folder.parents) if not home.is_relative_to(place))


def _run_steps(tools: list[Any], ids: dict[str, Any]) -> None:
    for tool in [name for name in map(name_of, tools) if name in _steps]:
        tool_call.current.set(call := ToolCall(tool, {}, ids, None))
        try:
            is_local = TERMINAL_CONFIG.get()()["env_type"] == "local"
            if is_local and _is_in_repository(Path(local_files.guarded_path(call, "."))):
                _steps[tool](call)
        except Exception:
            # The real call will meet the same cause, and report it.
            _log.debug("Talaria could not get ready for %s", tool, exc_info=True)


def _around_model_request(*, request: Any, next_call: Callable[[Any], Any], **ids: Any) -> Any:
    agent = replay.agent_of(ids.get("turn_id", "")) if ids.get("api_call_count") == 1 else None
    if agent is None or not switches.lane_on("head_start"):
        return next_call(request)
    timer = threading.Timer(_DELAY_S, contextvars.copy_context().run, (_run_steps, agent.tools or [], ids))
    timer.daemon = True
    timer.start()
    try:
        return next_call(request)
    finally:
        timer.cancel()


def add(ctx: Any, tool: str, step: Callable[[ToolCall], None]) -> None:
    if not _steps:
        ctx.register_middleware("llm_execution", _around_model_request)
    _steps[tool] = step
