"""One run of the sidecar process, and the requests that are open on it."""

import contextlib
import itertools
import os
import subprocess
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from . import launch, wire
from .errors import Declined, Failed, Lost, from_failure

_STOP_CHECK_S = 0.05
_WATCH_TICK_S = 0.5
# Counted in ticks and not by the clock, so that a suspended machine does not look like a frozen sidecar.
_SILENT_TICKS_WHEN_FROZEN = 10
_SILENT_TICKS_AT_START = 60
_STDERR_BYTES_KEPT = 2000


class Connection:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            launch.host_command("sidecar"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            env=launch.sidecar_environment(),
            cwd=os.path.abspath(os.sep),
            # Ctrl-C in Hermes's terminal is for Hermes to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = self._process.pid
        self.started_at = time.monotonic()
        self.ended_at = 0.0
        self.end_reason: str | None = None
        self.greeted_or_ended = threading.Event()
        self._ended = threading.Event()
        self._input = cast(IO[bytes], self._process.stdin)
        self._ids = itertools.count(1)
        self._inboxes: dict[int, SimpleQueue[wire.Frame | None]] = {}
        self._write_lock = threading.Lock()
        self._writing = False
        self._silent_ticks = 0
        self._stderr_tail = b""
        for job in (self._read_frames, self._read_stderr, self._watch):
            threading.Thread(target=job, name="talaria-sidecar", daemon=True).start()

    def notify(self, method: str, home: str, fields: Any, body: bytes) -> None:
        self._send(self._next_id(), wire.NOTICE, method, home, fields, body)

    def request(
        self,
        method: str,
        home: str,
        fields: Any,
        body: bytes,
        timeout_s: float | None,
        should_stop: Callable[[], bool] | None,
    ) -> wire.Frame:
        request_id = self._next_id()
        inbox = self._inboxes[request_id] = SimpleQueue()
        give_up_at = float("inf") if timeout_s is None else time.monotonic() + timeout_s
        try:
            self._send(request_id, wire.REQUEST, method, home, fields, body)
            while True:
                try:
                    frame = inbox.get(timeout=max(0.0, min(_STOP_CHECK_S, give_up_at - time.monotonic())))
                except Empty:
                    if time.monotonic() >= give_up_at:
                        raise Lost("deadline", f"{method} took over {timeout_s} s") from None
                    if should_stop is not None and should_stop():
                        should_stop = None
                        self._cancel(request_id)
                    continue
                if frame is None:
                    raise Lost("lost", self.end_reason or "")
                if frame.kind == wire.RESULT:
                    return frame
                if frame.kind == wire.FAILURE:
                    raise from_failure(frame.fields["code"], frame.fields["message"])
        except (Declined, Failed):
            raise
        except BaseException:
            self._cancel(request_id)
            raise
        finally:
            del self._inboxes[request_id]

    def abandon_after_fork(self) -> None:
        """Drops a child's copy of the input pipe, which would keep the parent's sidecar alive."""
        self._input.close()

    def _next_id(self) -> int:
        return next(self._ids) & 0xFFFFFFFF

    def _cancel(self, request_id: int) -> None:
        with contextlib.suppress(Declined):
            self._send(request_id, wire.CANCEL)

    def _send(self, request_id: int, kind: int, *content: Any) -> None:
        try:
            rest = memoryview(wire.encode(request_id, kind, *content))
        except wire.WireError as error:
            raise Declined("too_large", str(error)) from error
        with self._write_lock:
            if self.end_reason is not None:
                raise Declined("unavailable", self.end_reason)
            self._writing = True
            try:
                while rest:
                    rest = rest[self._input.write(rest) :]
            except BaseException as error:
                # Half a frame starts nothing, but it spoils the stream.
                self._end("The sidecar stopped reading")
                if isinstance(error, OSError):
                    raise Declined("unavailable", "The sidecar stopped reading") from error
                raise
            finally:
                self._writing = False

    def _read_frames(self) -> None:
        reason = None
        try:
            with open(cast(IO[bytes], self._process.stdout).fileno(), "rb", 1 << 18, closefd=False) as stream:
                while (frame := wire.read(stream)) is not None:
                    self._silent_ticks = 0
                    if frame.kind == wire.HELLO:
                        self._greet(frame.fields["version"])
                    elif (inbox := self._inboxes.get(frame.id)) is not None:
                        inbox.put(frame)
        except Exception as error:
            # Whatever ends this thread, the open requests must hear of it.
            reason = f"The sidecar's output is unreadable: {error}"
            self._process.kill()
        status = self._process.wait()
        self._end(
            reason or f"The sidecar ended with status {status}. {self._stderr_tail.decode(errors='replace')}".strip()
        )
        # Only now, so that an answer that was already on its way is still delivered.
        for inbox in list(self._inboxes.values()):
            inbox.put(None)
        with self._write_lock:
            self._input.close()
        cast(IO[bytes], self._process.stdout).close()

    def _greet(self, version: str) -> None:
        if version != launch.VERSION:
            self._end(f"The plugin is version {launch.VERSION} but the engine is {version}. Run `talaria install`.")
        self.greeted_or_ended.set()

    def _read_stderr(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stream:
            while chunk := stream.read(4096):
                self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_BYTES_KEPT:]

    def _watch(self) -> None:
        while not self._ended.wait(_WATCH_TICK_S):
            greeted = self.greeted_or_ended.is_set()
            self._silent_ticks = self._silent_ticks + 1 if self._inboxes or self._writing or not greeted else 0
            if self._silent_ticks > (_SILENT_TICKS_WHEN_FROZEN if greeted else _SILENT_TICKS_AT_START):
                self._end("The sidecar stopped answering")

    def _end(self, reason: str) -> None:
        if self.end_reason is None:
            self.ended_at = time.monotonic()
            self.end_reason = reason
        self._process.kill()
        self._ended.set()
        self.greeted_or_ended.set()
