"""Runs a command the stock way, but with a session's variables, and reads back what it exports."""

import contextlib
import os
import re
import shlex
import tempfile
import threading
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from ...seams import shell as seams
from .sessions import Changes

_NAME = re.compile(r"(?!(?:_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|__talaria_\w+)$)[A-Za-z_]\w*", re.ASCII)
# It shares one argument of at most 128 KiB with the command.
_MAX_SETUP_CHARACTERS = 32 * 1024
_END = b"\0\0"
# Exports under which no program starts are not reported, and so not kept.
_REPORT = (
    "{{ __talaria_status=$?; set +euvx; }} 2>/dev/null; [[ -p {pipe} ]] && command env true 2>/dev/null && "
    "{{ builtin compgen -e | while IFS= builtin read -r __talaria_name; do "
    """builtin printf '%s=%s\\0' "$__talaria_name" "${{!__talaria_name}}"; done; builtin printf '\\0'; }} >>{pipe}; """
    '(exit "$__talaria_status") && :'
)


class Ran(NamedTuple):
    result: dict[str, Any]
    cwd: str
    # None when the command left by `exit`, `exec` or a signal.
    exports: dict[str, str] | None
    process: Any


@cache
def _stand_in_class() -> type:
    def wrap_command(self: Any, command: str, cwd: str) -> str:
        inner = f'eval "$__talaria_command"; {self.report}'
        return f"__talaria_command={shlex.quote(command)}; {self.setup}\n{seams.WRAP_COMMAND.get()(self, inner, cwd)}"

    return type("StandIn", (seams.LOCAL_ENVIRONMENT.get(),), seams.overrides(wrap_command))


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


def run(environment: Any, attributes: dict[str, Any], setup: str, *args: Any, **options: Any) -> Ran:
    """Has a copy of the environment, with other `attributes`, run a command after `setup`."""
    stand_in: Any = object.__new__(_stand_in_class())
    received = bytearray()
    with _report_pipe(received) as pipe:
        own = {"cwd": environment.cwd, "setup": setup, "report": _REPORT.format(pipe=shlex.quote(pipe))}
        vars(stand_in).update(vars(environment), **own, **attributes)
        result = seams.EXECUTE.stock(stand_in, *args, **options)
    pairs = (os.fsdecode(pair).partition("=") for pair in bytes(received).split(b"\0") if pair)
    exports = {name: value for name, _, value in pairs} if received.endswith(_END) else None
    return Ran(result, stand_in.cwd, exports, vars(stand_in).get("process"))


def run_with(environment: Any, changes: Changes, setup: str, *args: Any, **options: Any) -> Ran:
    """As `run`, with `changes` to Hermes's variables in the place of the snapshot that all conversations share."""
    exported = {name: value for name, value in changes.items() if value is not None}
    # Hermes filters and edits the variables that it is given, so each travels under another name.
    carriers = {f"__talaria_{position}": value for position, value in enumerate(exported.values())}
    steps = [f'export {name}="${carrier}"' for name, carrier in zip(exported, carriers, strict=True)]
    steps += [f"unset -v {name}" for name in (*carriers, *(changes.keys() - exported.keys()))]
    attributes = {**seams.WITHOUT_SNAPSHOT, "env": {**environment.env, **carriers}}
    if len(setup) <= _MAX_SETUP_CHARACTERS:
        steps.append(f"eval {shlex.quote(setup)}")
    return run(environment, attributes, "; ".join(steps), *args, **options)
