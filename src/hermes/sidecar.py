"""Calls to this process's sidecar, which is restarted with back-off when it dies."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import profile
from .errors import Declined

if TYPE_CHECKING:
    from .connection import Connection
    from .wire import Frame

_START_WAIT_S = 1.0
_FIRST_BACK_OFF_S = 0.25
_MAX_BACK_OFF_S = 60.0
_STEADY_AFTER_S = 10.0

_log = logging.getLogger("talaria")


class _Supervisor:
    def __init__(self) -> None:
        self.connection: Connection | None = None
        self._lock = threading.Lock()
        self._failures = 0
        self._retry_at = 0.0
        self._reason = ""

    def connect(self, wait_s: float) -> "Connection":
        connection = self.connection
        if connection is None or connection.end_reason is not None:
            with self._lock:
                connection = self._restart()
        if not connection.greeted_or_ended.is_set() and not connection.greeted_or_ended.wait(wait_s):
            raise Declined("unavailable", "The sidecar is still starting")
        if connection.end_reason is not None:
            raise Declined("unavailable", connection.end_reason)
        return connection

    def _restart(self) -> "Connection":
        from .connection import Connection

        if (last := self.connection) is not None:
            if last.end_reason is None:
                return last
            if last.ended_at - last.started_at > _STEADY_AFTER_S:
                self._failures = 0
            self._back_off(last.end_reason, last.ended_at)
        if time.monotonic() >= self._retry_at:
            try:
                self.connection = Connection()
                return self.connection
            except (Declined, OSError) as error:
                self._back_off(str(error), time.monotonic())
        raise Declined("unavailable", self._reason)

    def _back_off(self, reason: str, since: float) -> None:
        if reason != self._reason:
            _log.warning("Talaria is standing aside: %s", reason)
        delay_s = min(_MAX_BACK_OFF_S, _FIRST_BACK_OFF_S * 2 ** min(self._failures - 1, 16)) if self._failures else 0
        self.connection = None
        self._reason = reason
        self._retry_at = since + delay_s
        self._failures += 1


_supervisor = _Supervisor()


def _start_afresh_in_child() -> None:
    global _supervisor
    if _supervisor.connection is not None:
        _supervisor.connection.abandon_after_fork()
    _supervisor = _Supervisor()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_child)


def connect(wait_s: float = _START_WAIT_S) -> "Connection":
    """The running sidecar. A restart gives a new object, so state that was sent can be tied to it."""
    return _supervisor.connect(wait_s)


def start_in_background() -> None:
    home = profile.hermes_home()

    def start() -> None:
        with contextlib.suppress(Declined):
            connect(_MAX_BACK_OFF_S).notify("warmUpRanking", home, None, b"")

    threading.Thread(target=start, name="talaria-start", daemon=True).start()


def call(
    method: str,
    fields: Any = None,
    body: bytes = b"",
    *,
    timeout_s: float | None = 120.0,
    start_wait_s: float = _START_WAIT_S,
    should_stop: Callable[[], bool] | None = None,
) -> "Frame":
    """Runs a method for the current profile, or raises Declined, Lost or Failed.

    `should_stop` is asked every 50 ms of waiting. Once it is true the request is cancelled, and its answer awaited.
    """
    connection = connect(start_wait_s)
    return connection.request(method, profile.hermes_home(), fields, body, timeout_s, should_stop)


def notify(method: str, fields: Any = None, body: bytes = b"") -> None:
    """Sends a call without waiting for it. It is dropped while the sidecar is down."""
    with contextlib.suppress(Declined):
        connect(0).notify(method, profile.hermes_home(), fields, body)
