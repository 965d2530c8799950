"""Tells the model of `parallel()`, in the description of execute_code."""

from collections.abc import Sequence
from typing import Any

from ... import switches
from ...seams import parallel as seams
from ..replay import Conversation, Request, Section, Turn
from .script import MAX_CALLS, NAME, TOOLS

_NOTE = "parallel"
_SENTENCE = (
    f'\n\nhermes_tools also has {NAME}([{{"tool": name, "args": {{...}}}}, ...]), which runs 1 to {MAX_CALLS} calls of '
    f"{', '.join(TOOLS)} (those listed above) at once. It returns their results in order, "
    'with {"error": ...} for a call that failed, or one {"error": ...} if it ran none. Each counts as a tool call.'
)


def _describe(agent: Any, conversation: Conversation) -> None:
    """Edits the agent's own list, so that the sentence goes wherever the tool's schema does."""
    sentence = _SENTENCE if conversation.note(_NOTE) else ""
    for position, tool in enumerate(agent.tools or ()):
        if (function := tool.get("function", {})).get("name") == "execute_code":
            description = function["description"].removesuffix(_SENTENCE) + sentence
            if description != function["description"]:
                agent.tools[position] = {**tool, "function": {**function, "description": description}}


def decide(turn: Turn) -> Sequence[Section]:
    """The choice holds for the conversation, since changing a tool later would void the prompt cache."""
    if turn.first:
        turn.conversation.set_note(_NOTE, (switches.lane_on("parallel") and seams.backend_is_local()) or None)
    _describe(turn.agent, turn.conversation)
    return ()


def keep(request: Request) -> None:
    """Hermes may rebuild the list in mid-turn."""
    _describe(request.agent, request.conversation)
