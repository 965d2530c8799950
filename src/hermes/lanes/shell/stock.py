"""Runs a command the stock way, but with a session's variables, and reads back what it exports."""

import contextlib
import os
import re
import shlex
import tempfile
import threading
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ...seams import shell as seams
from .sessions import Changes

_NAME = re.compile(r"(?!(?:_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|__talaria_\w+)$)[A-Za-z_]\w*", re.ASCII)
_END = b"\0\0"
_REPORT = (
    "{{ __talaria_status=$?; set +euvx; }} 2>/dev/null; [[ -p {pipe} ]] && "
    "{{ builtin compgen -e | while IFS= builtin read -r __talaria_name; do "
    """builtin printf '%s=%s\\0' "$__talaria_name" "${{!__talaria_name}}"; done; builtin printf '\\0'; }} >>{pipe}; """
    '(exit "$__talaria_status") && :'
)


@cache
def _stand_in_class() -> type:
    def wrap_command(self: Any, command: str, cwd: str) -> str:
        inner = f"eval {shlex.quote(command)}; {self.report}"
        return f"{self.setup}\n{seams.WRAP_COMMAND.get()(self, inner, cwd)}"

    members = {seams.WRAP_COMMAND.name.rpartition(".")[2]: wrap_command, "cleanup": lambda self: None}
    return type("StandIn", (seams.LOCAL_ENVIRONMENT.get(),), members)


@contextlib.contextmanager
def _report_pipe(received: bytearray) -> Iterator[str]:
    """A named pipe, so that no export touches the disk. Its path is empty where none can be made."""

    def receive() -> None:
        with open(reading, "rb", buffering=0) as pipe:
            while not received.endswith(_END) and (chunk := pipe.read(1 << 16)):
                received.extend(chunk)

    with contextlib.ExitStack() as stack:
        try:
            path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="talaria-exports-")), "pipe")
            os.mkfifo(path)
            writing = os.open(path, os.O_RDWR)
            reading = os.open(path, os.O_RDONLY)
        except OSError:
            path = ""
        else:
            reader = threading.Thread(target=receive, daemon=True)
            reader.start()
            stack.callback(reader.join, 1)
            stack.callback(os.close, writing)
        yield path


def changes_between(before: Mapping[str, str], after: Mapping[str, str]) -> Changes:
    return {
        name: after.get(name)
        for name in {*before, *after}
        if before.get(name) != after.get(name) and _NAME.fullmatch(name)
    }


def run(
    environment: Any, attributes: dict[str, Any], setup: str, *args: Any, **options: Any
) -> tuple[dict[str, Any], str, dict[str, str] | None]:
    """Has a copy of the environment, with other `attributes`, execute. Gives its result, last cwd and exports."""
    stand_in: Any = object.__new__(_stand_in_class())
    received = bytearray()
    with _report_pipe(received) as pipe:
        own = {"cwd": environment.cwd, "setup": setup, "report": _REPORT.format(pipe=shlex.quote(pipe))}
        vars(stand_in).update(vars(environment), **own, **attributes)
        result = seams.EXECUTE.stock(stand_in, *args, **options)
    if not received.endswith(_END):
        return result, stand_in.cwd, None
    pairs = (os.fsdecode(pair).partition("=") for pair in bytes(received).split(b"\0") if pair)
    return result, stand_in.cwd, {name: value for name, _, value in pairs}


def run_with(
    environment: Any, changes: Changes, setup: str, *args: Any, **options: Any
) -> tuple[dict[str, Any], str, dict[str, str] | None]:
    """As `run`, with `changes` to Hermes's variables in the place of the snapshot that all conversations share."""
    exported = {name: value for name, value in changes.items() if value is not None}
    # Hermes filters and edits the variables that it is given, so each travels under another name.
    carriers = {f"__talaria_{position}": value for position, value in enumerate(exported.values())}
    steps = [f'export {name}="${carrier}"' for name, carrier in zip(exported, carriers, strict=True)]
    steps += [f"unset -v {name}" for name in (*carriers, *(changes.keys() - exported.keys()))]
    attributes = {**seams.WITHOUT_SNAPSHOT, "env": {**environment.env, **carriers}}
    return run(environment, attributes, "; ".join([*steps, f"eval {shlex.quote(setup)}"]), *args, **options)
