"""Each conversation's cwd and exports. They are kept here, in memory, so that they outlive the sidecar."""

import os
import shutil
import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

from ... import profile, tool_call
from ...seams import shell as seams

# New values by name, with None for a variable that was unset.
Changes = Mapping[str, str | None]

_MAX_SESSIONS = 10_000
_OWN_SESSION = "_talaria_session"


class Session:
    def __init__(self) -> None:
        self.name = os.urandom(8).hex()
        self.cwd: str | None = None
        self.exports: Changes = {}

    def keep(self, changes: Changes) -> None:
        kept = {name: value for name, value in changes.items() if name not in seams.PER_CALL_VARIABLES.get()}
        # Stock saves exports with `mv`, and so never keeps a PATH that would break the file tools.
        if "PATH" in kept and not shutil.which("mv", path=kept["PATH"] or ""):
            return
        with _lock:
            self.exports = {**self.exports, **kept}


_lock = threading.Lock()
_sessions: OrderedDict[tuple[str, str], Session] = OrderedDict()


def _find(session_id: str, otherwise: Session | None = None) -> Session:
    key = (profile.hermes_home(), session_id)
    with _lock:
        if key not in _sessions:
            _sessions[key] = otherwise or Session()
        _sessions.move_to_end(key)
        if len(_sessions) > _MAX_SESSIONS:
            _sessions.popitem(last=False)
        return _sessions[key]


def current() -> Session:
    call = tool_call.current.get()
    return _find((call and (call.session_id or call.task_id)) or seams.APPROVAL_KEY.get()(""))


def inherit(parent_session_id: str | None = None, child_session_id: str | None = None, **_: Any) -> None:
    if parent_session_id and child_session_id:
        _find(child_session_id, _find(parent_session_id))


def is_shared(environment: Any) -> bool:
    """Whether it is the environment that Hermes's tools use for every conversation."""
    return environment in list(seams.ACTIVE_ENVIRONMENTS.get().values())


def of(environment: Any) -> Session:
    """An environment that some code has made for itself keeps its own state, as in stock."""
    if is_shared(environment):
        return current()
    session: Session = vars(environment).setdefault(_OWN_SESSION, Session())
    return session
