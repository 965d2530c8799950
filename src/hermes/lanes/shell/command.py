"""One call of `LocalEnvironment.execute`, run by the engine or, if that declines, the stock way."""

import resource
import time
from typing import Any

from ... import sidecar, tool_call
from ...errors import Declined, SidecarError
from ...seams import shell as seams
from ...wire import Frame
from . import handover, login, results, sessions, stock

LOST = "shell.lost"
_LOST_MESSAGE = "The command may have run, in whole or in part, and was not run again. Its result was lost: {}"
_MAX_TIMEOUT_MS = 2**31 - 1
_KILL_ALLOWANCE_S = 30
# The statuses of SIGKILL and SIGTERM. Hermes reads a killed rg as a search that found nothing.
_KILLED = (137, 143)
_FILE_TOOLS = frozenset({"read_file", "write_file", "patch", "search_files"})


class Command:
    def __init__(self, environment: Any) -> None:
        self._environment = environment
        self._call = call = tool_call.current.get()
        self._session = sessions.of(environment)
        self._login = login.of(environment)
        # The variables to add, if the scheduler has let the call overlap others.
        self._read_only = call.shared.get("read_only") if call else None
        self._internal = call is not None and call.tool in _FILE_TOOLS
        self._keeps_state = self._read_only is None and not self._internal
        self._changes = {**self._login.exports, **self._session.exports}
        merged = {**seams.RUN_ENV.get()(environment.env), **self._changes}
        self.variables = {name: value for name, value in merged.items() if value is not None}

    def run(self, command: str, cwd: str, options: dict[str, Any]) -> dict[str, Any]:
        interrupted = {"output": seams.INTERRUPTED_NOTE, "returncode": seams.INTERRUPTED}
        if seams.IS_INTERRUPTED.get()():
            return interrupted
        definitions = self._login.take_definitions() if self._keeps_state else ""
        timeout = options.get("timeout") or self._environment.timeout
        try:
            # Before Hermes may ask for a sudo password, which the stock path would ask for again.
            sidecar.connect()
            job, stdin = self._job(command, cwd, definitions, timeout, options)
            give_up_at = time.monotonic() + timeout
            answer = _call_engine(job, stdin, timeout)
        except Declined:
            return self._run_in_stock(command, cwd, definitions, options)
        except SidecarError as error:
            return interrupted if error.code == "cancelled" else self._lost(error)
        try:
            result = self._result(answer, job["cwd"], timeout, options.get("bounded_capture", False))
            if self._internal and result["returncode"] in _KILLED:
                raise RuntimeError("The command was killed")
            if "released" not in answer.fields:
                return result
            process = handover.ReleasedProcess(job["ticket"], answer.fields["released"])
            return handover.hand_over(self._environment, process, result["output"], give_up_at, options)
        except Exception as error:
            return self._lost(error)

    def _job(
        self, command: str, cwd: str, definitions: str, timeout: float, options: dict[str, Any]
    ) -> tuple[dict[str, Any], bytes]:
        environment = self._environment
        command, password = seams.PREPARE_COMMAND.get()(environment, command)
        if options.get("rewrite_compound_background", True):
            command = seams.REWRITE_BACKGROUND.get()(command)
        stdin = options.get("stdin_data")
        if password is not None:
            stdin = password + (stdin or "")
        here = environment.cwd
        if (usable := seams.SAFE_CWD.get()(here)) != here:
            here = environment.cwd = usable
        # Node raises its limit on open files, and a command must have Hermes's.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        move = f"builtin cd -- {seams.QUOTE_CWD.get()(cwd)} || exit 126" if cwd and cwd != here else ""
        job = {
            "session": self._session.name,
            "bash": self._login.bash,
            # In stock, the line numbers in bash's messages count from the command's last line.
            "command": "\n" * command.count("\n") + command,
            "cwd": here,
            "setup": f"ulimit -Sn {files} 2>/dev/null\n{move}\n{definitions}",
            "variables": self.variables,
            "hasStdin": stdin is not None,
            "keepsState": self._keeps_state,
            "readOnly": self._read_only,
            "ticket": handover.new_ticket() if options.get("yield_handler") else None,
            "plain": self._internal,
            "timeoutMs": min(timeout * 1000, _MAX_TIMEOUT_MS),
            **results.bytes_to_keep(options.get("bounded_capture", False)),
        }
        return job, stdin.encode(errors="surrogateescape") if isinstance(stdin, str) else stdin or b""

    def _result(self, answer: Frame, started_in: str, timeout: float, bounded: bool) -> dict[str, Any]:
        if self._call and self._call.lane == "stock":
            self._call.lane = "shell"
        ended_in = None
        if state := answer.fields.get("state"):
            self._session.keep(state["changes"])
            ended_in = state["cwd"]
        elif self._read_only is not None and not answer.fields.keys() & {"stopped", "released"}:
            ended_in = started_in
        return results.from_answer(answer, self._environment, timeout, bounded, ended_in)

    def _run_in_stock(self, command: str, cwd: str, definitions: str, options: dict[str, Any]) -> dict[str, Any]:
        environment = self._environment
        changes = {**self._changes, **(self._read_only or {})}
        ran = stock.run_with(environment, changes, definitions, command, cwd, **options)
        if self._keeps_state:
            environment.cwd = ran.cwd
            self._session.keep(stock.changes_between(self.variables, ran.exports or self.variables))
        return ran.result

    def _lost(self, error: Exception) -> dict[str, Any]:
        message = _LOST_MESSAGE.format(error)
        # A file tool would take a failed status for an answer, such as "no such file", and go on.
        if self._internal:
            raise RuntimeError(message) from error
        # The terminal tool would run the command again on an exception.
        if self._call:
            self._call.shared[LOST] = message
        return {"output": message, "returncode": -1}


def _call_engine(job: dict[str, Any], stdin: bytes, timeout: float) -> Frame:
    activity = dict.fromkeys(("start", "last_touch"), time.monotonic())

    def should_stop() -> bool:
        seams.TOUCH_ACTIVITY.get()(activity, seams.ACTIVITY_LABEL)
        if job["ticket"]:
            handover.release_if_asked(job["ticket"])
        return bool(seams.IS_INTERRUPTED.get()())

    return sidecar.call("shell", job, stdin, timeout_s=timeout + _KILL_ALLOWANCE_S, should_stop=should_stop)
