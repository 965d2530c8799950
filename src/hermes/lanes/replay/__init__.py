"""The append-and-replay step: each turn may add to the request, and every later request repeats those bytes.

Lanes append functions to these lists when they attach. One that raises is skipped.

sources          source(turn) gives the sections that it adds to this turn's block. It runs once a turn, and again
                 if Hermes compacts or changes its system prompt in mid-turn.
system_editors   editor(turn, prompt, cuts) gives the cuts to make in the outgoing system prompt, or None to leave
                 them. `cuts` is None when `prompt` is new to the provider. Changing them later costs a cache reset.
shapers          shaper(request) may change each request, from the conversation's notes alone.
observers        observer(agent, reply) sees each reply that enters the transcript.

To take an item out of every conversation, call `forgetItems` of store/replay-journal.ts from any process.
"""

import logging
import weakref
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from ...errors import SidecarError
from ...seams import Seam
from ...seams import replay as hermes
from . import thinking
from .conversation import Conversation
from .journal import digest
from .messages import exchanges, has_image, system_prompt, text_of, user_anchors, with_cuts
from .turn import Cut, Item, Message, Request, Section, Turn

__all__ = ["Conversation", "Cut", "Item", "Message", "Request", "Section", "Turn"]

SEAMS: tuple[Seam, ...] = (hermes.BUILD_REQUEST, hermes.BUILD_REPLY)

sources: list[Callable[[Turn], Sequence[Section]]] = []
system_editors: list[Callable[[Turn, str, list[Cut] | None], list[Cut] | None]] = []
shapers: list[Callable[[Request], None]] = []
observers: list[Callable[[Any, Message], None]] = []

_MAX_WAITING_TURNS = 256
_EXCHANGES_AS_CONTEXT = 6
_PROMPT_CHARS_COMPARED = 64

_log = logging.getLogger("talaria")
_user_messages: dict[str, Any] = {}
_agents_by_turn: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
# While Hermes asks for a summary: the system prompt that it was given, and its own.
_summary_prompts: ContextVar[tuple[str, str] | None] = ContextVar("talaria_summary_prompts", default=None)


def attempt(step: Callable[..., Any], *args: Any) -> Any:
    """Runs a step that must not fail a request."""
    try:
        return step(*args)
    except SidecarError as error:
        _log.debug("Talaria left a request as it was: %s", error)
    except Exception as error:
        _log.warning("Talaria left a request as it was: %r", error, exc_info=_log.isEnabledFor(logging.DEBUG))
    return None


def agent_of(turn_id: str) -> Any:
    """The agent that is running a turn, if the turn's requests go through this step."""
    return _agents_by_turn.get(turn_id)


def conversation_of(agent: Any) -> Conversation:
    conversation = getattr(agent, "talaria_conversation", None)
    if conversation is None or conversation.session != (agent.session_id or ""):
        conversation = agent.talaria_conversation = Conversation(agent)
    return conversation


def _note_user_message(*, turn_id: str = "", user_message: Any = None, **_: Any) -> None:
    _user_messages[turn_id] = user_message
    for stale in list(_user_messages)[:-_MAX_WAITING_TURNS]:
        _user_messages.pop(stale, None)


def _open_turn(conversation: Conversation, agent: Any, messages: list[Message], anchors: dict[str, int]) -> Turn:
    names, turn_id = list(anchors), hermes.turn_id(agent)
    examples = len(agent.prefill_messages or ())
    replies = [at for at, message in enumerate(messages) if message.get("role") == "assistant" and at > examples]
    if conversation.turn_id != turn_id:
        _agents_by_turn.pop(conversation.turn_id, None)
        _agents_by_turn[turn_id], conversation.turn_id = agent, turn_id
        conversation.begin_turn(agent, names, sum(at < replies[-1] for at in anchors.values()) if replies else 0)
    state = conversation.state
    is_compacted = not conversation.continues(names) and state.system != digest(system_prompt(messages))
    conversation.keep_only(names)
    conversation.drop_forgotten()
    content = _user_messages.pop(turn_id, None) or messages[anchors[names[-1]]].get("content")
    return Turn(
        agent=agent,
        session=conversation.session,
        id=turn_id,
        platform=agent.platform or "",
        sender=hermes.sender(agent),
        text=text_of(content),
        has_image=has_image(content),
        history=exchanges(messages, list(anchors.values())[-_EXCHANGES_AS_CONTEXT - 1 :]),
        first=is_compacted or not (replies or state.anchors),
        review=hermes.is_review(agent),
        keys=conversation.item_keys(),
        messages=messages,
        conversation=conversation,
    )


def _cuts_for(turn: Turn, prompt: str, cuts: list[Cut] | None) -> list[Cut] | None:
    for editor in system_editors:
        edited = attempt(editor, turn, prompt, cuts)
        cuts = cuts if edited is None else edited
    return cuts


def _edit_system_prompt(turn: Turn) -> None:
    state, prompt = turn.conversation.state, system_prompt(turn.messages)
    sent: list[Cut] | None = [Cut(*cut) for cut in state.cuts]
    if state.system != (current := digest(prompt)):
        # History that Talaria did not send went out under Hermes's own prompt.
        sent = None if turn.first or state.system else []
    cuts = _cuts_for(turn, prompt, sent)
    if sent is not None and cuts != sent:
        turn.conversation.reset()
    state.system, state.cuts = current, cuts or []
    turn.system_prompt = with_cuts({"content": prompt}, state.cuts)["content"]


def _rewrite(agent: Any, messages: list[Message], tools: list[Any]) -> Request | None:
    anchors = user_anchors(messages)
    opening = hermes.stored_system_prompt(agent).strip()[:_PROMPT_CHARS_COMPARED]
    # Front ends borrow the builder for side requests, such as a title, which are no part of the conversation.
    if not (anchors and hermes.turn_id(agent) and opening in system_prompt(messages)):
        return None
    conversation, names = conversation_of(agent), list(anchors)
    is_new_prompt = conversation.state.system != digest(system_prompt(messages))
    adds = conversation.turn_id != hermes.turn_id(agent) or is_new_prompt or not conversation.continues(names)
    if adds:
        turn = _open_turn(conversation, agent, messages, anchors)
        _edit_system_prompt(turn)
        for source in sources:
            attempt(conversation.add, names[-1], attempt(source, turn) or ())
    if conversation.drop_forgotten() or adds or names != conversation.state.anchors:
        conversation.keep_only(names)
        conversation.state.anchors = names
        attempt(conversation.save)
    request = Request(agent, conversation, conversation.replay(messages, anchors), tools)
    for shaper in shapers:
        attempt(shaper, request)
    conversation.is_altered |= request.tools is not tools
    return request


def _build_request(agent: Any, api_messages: list[Message], tools_for_api: list[Any] | None = None) -> Any:
    tools = agent.tools if tools_for_api is None else tools_for_api
    whole = api_messages
    if prompts := _summary_prompts.get():
        # The journal's cuts are offsets into Hermes's own prompt.
        whole = [{**whole[0], "content": system_prompt(whole).replace(*prompts, 1)}, *whole[1:]]
    request = attempt(_rewrite, agent, whole, tools)
    if request is None:
        return hermes.build_with_tools(agent, api_messages, tools)
    return hermes.build_with_tools(agent, request.messages, request.tools)


def _summarise(agent: Any, *args: Any, **options: Any) -> Any:
    """What the editors keep from a conversation stays out of its summary request too."""
    prompt, conversation = hermes.stored_system_prompt(agent), conversation_of(agent)
    turn = Turn(
        agent, conversation.session, hermes.turn_id(agent), agent.platform or "", hermes.sender(agent), conversation
    )
    if not (cuts := _cuts_for(turn, prompt, None)):
        return hermes.SUMMARISE.stock(agent, *args, **options)
    shown = with_cuts({"content": prompt}, cuts)["content"]
    token = _summary_prompts.set((shown.strip(), prompt.strip()))
    try:
        return hermes.SUMMARISE.stock(hermes.with_system_prompt(agent, shown), *args, **options)
    finally:
        _summary_prompts.reset(token)


def _without_bound_thinking(agent: Any, reply: Message) -> Message:
    conversation = conversation_of(agent)
    if not (conversation.is_altered and thinking.is_signed(reply) and (reply.get("tool_calls") or reply["content"])):
        return reply
    conversation.keep_thinking(reply)
    return thinking.unsigned(reply)


def _build_reply(agent: Any, assistant_message: Any, finish_reason: str) -> Any:
    reply = hermes.BUILD_REPLY.stock(agent, assistant_message, finish_reason)
    for observer in observers:
        attempt(observer, agent, reply)
    return attempt(_without_bound_thinking, agent, reply) or reply


def _send(*, request: Any, next_call: Callable[[Any], Any], turn_id: str = "", **_: Any) -> Any:
    try:
        return next_call(request)
    except Exception as error:
        # Hermes retries a refused signature without its thinking, but it cannot remove what the journal puts back.
        if (agent := agent_of(turn_id)) is not None and thinking.is_refusal(error):
            conversation_of(agent).reset()
        raise


def probe(_folder: str) -> None:
    hermes.check_forwarding()


def attach(ctx: Any) -> None:
    hermes.BUILD_REQUEST.replace(_build_request)
    hermes.BUILD_REPLY.replace(_build_reply)
    if hermes.SUMMARISE.exists():
        hermes.SUMMARISE.replace(_summarise)
    ctx.register_hook("pre_llm_call", _note_user_message)
    ctx.register_middleware("llm_execution", _send)
