"""Who the current turn, tool call, background review or chat command comes from."""

import sys
import threading
from contextvars import ContextVar
from types import FrameType
from typing import Any, NotRequired, TypedDict

from . import allowed_users, tool_call
from .seams import SeamError
from .seams import caller as seams
from .seams.replay import skips_memory

_LOCAL_PLATFORMS = frozenset({"cli", "tui", "desktop", "acp", "local", "curator", "cron"})
_PRIVATE_CHAT_TYPES = frozenset({"dm", "private"})
_MAX_SESSIONS = 4096


class Caller(TypedDict):
    """The engine's `Caller`, as it goes on the wire."""

    platform: str
    sender: str
    chat: str
    group: bool
    owner: bool
    session: str
    isolated: NotRequired[bool]


# Hermes copies its context into the threads that run a turn's tools and its background review.
_turn: ContextVar[Caller | None] = ContextVar("talaria_caller", default=None)
_message: ContextVar[Any] = ContextVar("talaria_message", default=None)
# For subagents, whose threads get no context, and for releases that run hooks on a thread of their own.
_sessions: dict[str, Caller] = {}
_sessions_lock = threading.Lock()
_serves_gateway = False


def _session_value(name: str) -> str:
    try:
        return str(seams.SESSION_VALUE.get()(f"HERMES_{name}") or "")
    except SeamError:
        return ""


def _identify(platform: str, sender: Any, chat: Any, chat_type: Any, session: str) -> Caller:
    sender, chat = str(sender or ""), str(chat or "")
    # A scheduled job that reports to a chat may be anyone's, and that chat may be a group.
    delivers = platform == "cron" and bool(_session_value("CRON_AUTO_DELIVER_PLATFORM"))
    if platform in _LOCAL_PLATFORMS and not delivers:
        return Caller(platform=platform, sender="", chat="", group=False, owner=True, session=session)
    # Hermes calls Slack's direct messages among several people "dm" too. Only the id of a pair's starts with D.
    is_slack_group = platform == "slack" and bool(chat) and not chat.startswith("D")
    group = is_slack_group or (bool(chat_type) and chat_type not in _PRIVATE_CHAT_TYPES)
    owner = bool(sender) and allowed_users.is_only_user(platform, sender)
    return Caller(platform=platform, sender=sender, chat=chat, group=group, owner=owner, session=session)


def _from_session_values(platform: str, sender: str, session: str) -> Caller:
    platform = platform or _session_value("SESSION_PLATFORM") or ("unknown" if _in_gateway() else "cli")
    # Before Hermes had a value for it, the type was in the key: agent:<profile>:<platform>:<type>:...
    key = _session_value("SESSION_KEY").split(":")
    chat_type = _session_value("SESSION_CHAT_TYPE") or (key[3] if len(key) > 3 and key[2] == platform else "")
    sender = sender or _session_value("SESSION_USER_ID")
    return _identify(platform, sender, _session_value("SESSION_CHAT_ID"), chat_type, session)


def _in_gateway() -> bool:
    return _serves_gateway or allowed_users.running_gateway() is not None


def running_agent() -> Any:
    """Hooks are told the sender but not the chat. The agent knows both, and is further up this stack."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == seams.TURN_METHOD and "self" in frame.f_code.co_varnames:
            return frame.f_locals["self"]
        frame = frame.f_back
    return None


def _is_review() -> bool:
    return seams.WRITE_ORIGIN.exists() and seams.WRITE_ORIGIN.get()() == seams.REVIEW_ORIGIN


def is_automated(platform: str) -> bool:
    """Whether no person wrote the running turn's message. `platform` is the hook's."""
    return platform in ("subagent", "cron", "curator") or _is_review()


def _of_turn(platform: str, sender: str, session: str, parent_session: str) -> Caller:
    agent = running_agent()
    if platform == "subagent":
        parent = _sessions.get(parent_session or getattr(agent, seams.AGENT_PARENT, ""))
        return {**parent, "session": session} if parent else _identify(platform, "", "", "", session)
    if _is_review() and (reviewed := _known(session)):
        return reviewed
    if chat_type := getattr(agent, seams.AGENT_CHAT_TYPE, ""):
        return _identify(platform, sender, getattr(agent, seams.AGENT_CHAT, ""), chat_type, session)
    return _from_session_values(platform, sender, session)


def _note_turn(*, session_id: str = "", platform: str = "", sender_id: str = "", **more: Any) -> None:
    caller = _of_turn(platform, sender_id, session_id, more.get("parent_session_id") or "")
    _turn.set(caller)
    with _sessions_lock:
        _sessions.pop(session_id, None)
        _sessions[session_id] = caller
        if len(_sessions) > _MAX_SESSIONS:
            del _sessions[next(iter(_sessions))]


def _note_message(*, event: Any, **_: Any) -> None:
    global _serves_gateway
    _serves_gateway = True
    _message.set(event)


def _known(session: str) -> Caller | None:
    turn = _turn.get()
    if turn and turn["session"] == session:
        return turn
    # Compaction renames a session in mid-turn.
    return _sessions.get(session) or turn


def current(session: str = "") -> Caller:
    """The caller of the running turn. In a hook or middleware, pass its `session_id`."""
    call = tool_call.current.get()
    session = session or (call.session_id if call else "")
    known = _known(session) or _from_session_values("", "", session)
    agent = running_agent()
    # Hermes's own helpers skip memory too, but they work for the caller. Subagents inherit the mark.
    if skips_memory(agent) and agent.platform not in ("subagent", "cron") and not _is_review():
        known["isolated"] = True
    return {**known, "session": session or known["session"]}


def is_surely_owner(who: Caller) -> bool:
    """For when the engine, which also knows the owners that the settings name, cannot be asked."""
    return who["owner"] and not who["group"]


def of_command(arguments: str) -> Caller | None:
    """The sender of the slash command whose handler got `arguments`, or None where that is unknown."""
    event = _message.get()
    # A task inherits the context of the one that made it, so the noted message may be another one.
    if event is not None and event.get_command_args().strip() == arguments.strip():
        source = event.source
        return _identify(source.platform.value, source.user_id, source.chat_id, source.chat_type, "")
    if event is None and not _in_gateway():
        return _from_session_values("", "", _session_value("SESSION_ID"))
    if event is None and _session_value("SESSION_PLATFORM") and _session_value("SESSION_CHAT_TYPE"):
        return _from_session_values("", "", "")
    return None


def register(ctx: Any) -> None:
    """Call this before any other hook is registered, since those ask for the caller."""
    ctx.register_hook("pre_llm_call", _note_turn)
    ctx.register_hook("pre_gateway_dispatch", _note_message)
