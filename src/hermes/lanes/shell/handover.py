"""Newer releases of Hermes move a running command to the background when the user speaks. They need its process."""

import contextlib
import contextvars
import math
import os
import signal
import subprocess
import threading
import time
from typing import Any

from ... import sidecar
from ...errors import SidecarError
from ...seams import shell as seams


def new_ticket() -> str | None:
    return os.urandom(8).hex() if seams.YIELD_REQUESTED.exists() and seams.CONSUME_YIELD.exists() else None


def release_if_asked(ticket: str) -> None:
    if seams.YIELD_REQUESTED.get()(threading.get_ident()):
        sidecar.notify("shell_release", {"ticket": ticket})


class ReleasedProcess:
    """As much of a Popen as Hermes uses, for a command that the engine started."""

    stdin = stderr = None

    def __init__(self, ticket: str, released: dict[str, Any]) -> None:
        self.pid: int = released["pid"]
        self.returncode: int | None = None
        self._ended = threading.Event()
        try:
            pipe = os.open(released["outputPipe"], os.O_RDONLY | os.O_NONBLOCK)
        except OSError:
            self.kill()
            raise
        finally:
            threading.Thread(target=contextvars.copy_context().run, args=(self._await_end, ticket), daemon=True).start()
        os.set_blocking(pipe, True)
        self.stdout = os.fdopen(pipe, encoding="utf-8", errors="replace")

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        if not self._ended.wait(timeout):
            raise subprocess.TimeoutExpired("bash", timeout or 0)
        return self.returncode

    def send_signal(self, number: int) -> None:
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def _await_end(self, ticket: str) -> None:
        try:
            self.returncode = sidecar.call("shell_exit_code", {"ticket": ticket}, timeout_s=None).fields
        except SidecarError:
            self.returncode = -1
        self._ended.set()


def hand_over(
    environment: Any, process: ReleasedProcess, output_so_far: str, give_up_at: float, options: dict[str, Any]
) -> dict[str, Any]:
    """Offers the process to Hermes's handler. If that will not have it, Hermes waits for it in its own way."""
    seams.CONSUME_YIELD.get()(threading.get_ident())
    result: dict[str, Any] | None = None
    with contextlib.suppress(Exception):
        result = options["yield_handler"](process, output_so_far)
    if result is not None:
        return result
    timeout = math.ceil(give_up_at - time.monotonic())
    capture = {"bounded_capture": True} if options.get("bounded_capture") else {}
    rest = seams.WAIT_FOR_PROCESS.get()(environment, process, timeout, **capture)
    return {**rest, "output": output_so_far + rest["output"]}
