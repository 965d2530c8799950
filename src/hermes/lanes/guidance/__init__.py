"""Each turn's label, rules and memories, and its trace."""

from typing import Any

from ... import lifecycle
from ...seams import Seam, SeamError
from ...seams import guidance as hermes
from .. import replay
from . import block, tracing

SEAMS: tuple[Seam, ...] = (hermes.REDACT,)


def probe(folder: str) -> None:
    key = "sk-" + "a1B2" * 10
    if key in hermes.redact(f"curl -d {key}") + hermes.redact_tokens(f"See /{key}"):
        raise SeamError("Hermes's redactor let an API key through")


def attach(ctx: Any) -> None:
    replay.sources.append(block.sections_for)
    lifecycle.around_tool_call.insert(0, tracing.time_call)
    ctx.register_hook("on_session_end", tracing.end_turn)
    ctx.register_hook("api_request_error", tracing.note_failure)
