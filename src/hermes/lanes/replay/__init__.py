"""The append-and-replay step: each turn may add to the request, and every later request repeats those bytes.

Lanes append functions to these lists when they attach. One that raises is skipped for that turn.

sources          source(turn) gives the sections that it adds to this turn's block. It runs once a turn, and again
                 if Hermes compacts in mid-turn.
system_editors   editor(turn, prompt, cuts) gives the cuts to make in the outgoing system prompt, or None to leave
                 them. `cuts` is None when `prompt` is new to the provider. Changing them later costs a cache reset.

To take an item out of every conversation, call `forgetItems` of store/replay-journal.ts from any process.
"""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from ...errors import SidecarError
from ...seams import Seam
from ...seams import replay as hermes
from .conversation import Conversation, system_prompt
from .journal import digest
from .messages import has_image, text_of, user_anchors
from .turn import Cut, Item, Message, Section, Turn

__all__ = ["Cut", "Item", "Section", "Turn", "sources", "system_editors"]

SEAMS: tuple[Seam, ...] = (hermes.BUILD_REQUEST,)

sources: list[Callable[[Turn], Sequence[Section]]] = []
system_editors: list[Callable[[Turn, str, list[Cut] | None], list[Cut] | None]] = []

_MAX_WAITING_TURNS = 256
_PROMPT_CHARS_COMPARED = 64

_log = logging.getLogger("talaria")
_user_messages: dict[str, Any] = {}


def _note_user_message(*, turn_id: str = "", user_message: Any = None, **_: Any) -> None:
    _user_messages[turn_id] = user_message
    for stale in list(_user_messages)[:-_MAX_WAITING_TURNS]:
        _user_messages.pop(stale, None)


def _attempt(step: Callable[..., Any], *args: Any) -> Any:
    try:
        return step(*args)
    except SidecarError as error:
        _log.debug("Talaria left a request as it was: %s", error)
    except Exception as error:
        _log.warning("Talaria left a request as it was: %r", error, exc_info=_log.isEnabledFor(logging.DEBUG))
    return None


def _conversation_of(agent: Any) -> Conversation:
    conversation = getattr(agent, "talaria_conversation", None)
    if conversation is None or conversation.session != (agent.session_id or ""):
        conversation = agent.talaria_conversation = Conversation(agent)
    return conversation


def _edit_system_prompt(conversation: Conversation, turn: Turn, prompt: str) -> None:
    state = conversation.state
    cuts: list[Cut] | None = [Cut(*cut) for cut in state["cuts"]]
    if state["system"] != digest(prompt):
        # History that Talaria did not send went out under Hermes's own prompt.
        cuts = None if turn.first or state["system"] else []
    for editor in system_editors:
        edited = _attempt(editor, turn, prompt, cuts)
        cuts = cuts if edited is None else edited
    state["system"], state["cuts"] = digest(prompt), cuts or []


def _gather(conversation: Conversation, agent: Any, messages: list[Message], anchors: dict[str, int]) -> None:
    names, prompt, turn_id = list(anchors), system_prompt(messages), hermes.turn_id(agent)
    replies = [position for position, message in enumerate(messages) if message.get("role") == "assistant"]
    last_reply = replies[-1] if replies and replies[-1] > len(agent.prefill_messages or ()) else -1
    if conversation.turn_id != turn_id:
        conversation.turn_id = turn_id
        conversation.begin_turn(agent, names, [name for name in names if anchors[name] < last_reply])
    is_new = last_reply < 0 and not conversation.state["anchors"]
    is_compacted = not conversation.continues(names) and conversation.state["system"] != digest(prompt)
    conversation.keep_only(names)
    conversation.drop_forgotten(conversation.journal.renew)
    asked_at = anchors[names[-1]]
    content = _user_messages.pop(turn_id, None) or messages[asked_at].get("content")
    earlier = (text_of(messages[position].get("content")) for position in reversed(replies) if position < asked_at)
    turn = Turn(
        agent=agent,
        session=conversation.session,
        id=turn_id,
        platform=agent.platform or "",
        sender=hermes.sender(agent),
        text=text_of(content),
        has_image=has_image(content),
        previous_reply=next(filter(None, earlier), ""),
        first=is_new or is_compacted,
        review=hermes.is_review(agent),
        keys=conversation.keys(),
    )
    _edit_system_prompt(conversation, turn, prompt)
    for source in sources:
        _attempt(conversation.add, names[-1], _attempt(source, turn) or ())


def _rewrite(agent: Any, api_messages: list[Message]) -> list[Message] | None:
    anchors = user_anchors(api_messages)
    opening = hermes.stored_system_prompt(agent).strip()[:_PROMPT_CHARS_COMPARED]
    # Front ends borrow the builder for side requests, such as a title, which are no part of the conversation.
    if not (anchors and hermes.turn_id(agent) and system_prompt(api_messages).lstrip().startswith(opening)):
        return None
    conversation = _conversation_of(agent)
    names = list(anchors)
    changed = names != conversation.state["anchors"]
    if conversation.turn_id != hermes.turn_id(agent) or not conversation.continues(names):
        _gather(conversation, agent, api_messages, anchors)
        changed = True
    conversation.keep_only(names)
    if conversation.drop_forgotten(conversation.journal.holds) or changed:
        _attempt(conversation.save)
    messages = list(api_messages)
    conversation.replay(messages, anchors)
    return messages


def _build_request(agent: Any, api_messages: list[Message], *args: Any, **options: Any) -> Any:
    messages = _attempt(_rewrite, agent, api_messages) or api_messages
    return hermes.BUILD_REQUEST.stock(agent, messages, *args, **options)


def attach(ctx: Any) -> None:
    hermes.BUILD_REQUEST.replace(_build_request)
    ctx.register_hook("pre_llm_call", _note_user_message)
