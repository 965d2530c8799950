"""The *direct* contender: stock Hermes with an in-process read, rg with no shell and, if asked, a simple warm shell.

That is how ToolRush and Hermes 0.21 work. Each sits beneath Hermes's guards, as Talaria's lanes do.
"""

import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
import threading

from tools import file_operations
from tools.environments import local
from tools.file_operations import ExecuteResult, ReadResult, ShellFileOperations

RG = shutil.which("rg")
stock_read, stock_exec = ShellFileOperations.read_file, ShellFileOperations._exec


def read_file(self, path, offset=1, limit=500):
    offset, limit = file_operations.normalize_read_pagination(offset, limit)
    full = os.path.join(self.env.cwd, path)
    if not os.path.isfile(full) or self._is_image(path):
        return stock_read(self, path, offset, limit)
    with open(full, "rb", 1 << 16) as file:
        if self._is_likely_binary(path, file.peek()[:1000].decode(errors="replace")):
            return stock_read(self, path, offset, limit)
        page = b"".join(itertools.islice(file, offset - 1, offset - 1 + limit))
        last = offset - 1 + page.count(b"\n")
        total = last + sum(chunk.count(b"\n") for chunk in iter(lambda: file.read(1 << 18), b""))
        size = file.tell()
    return ReadResult(
        content=self._add_line_numbers(page.decode("utf-8-sig", "replace").removesuffix("\n"), offset),
        total_lines=total,
        file_size=size,
        truncated=total > last,
        hint=f"Use offset={last + 1} to continue reading (showing {offset}-{last} of {total} lines)"
        if total > last
        else None,
    )


def run_rg(arguments, cwd, line_limit):
    """Stops rg at the limit, and does not wait for it to end."""
    rg = subprocess.Popen(
        [RG, *arguments], cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    with rg.stdout:
        lines = list(itertools.islice(rg.stdout, line_limit))
    if len(lines) == line_limit:
        rg.kill()
    return ExecuteResult(b"".join(lines).decode(errors="replace"), 0 if lines else rg.wait())


def exec_without_shell(self, command, *args, **options):
    """Takes the two commands of a search, and leaves Hermes to parse what rg prints."""
    if command.startswith("test -e "):
        exists = os.path.exists(os.path.join(self.env.cwd, shlex.split(command)[2]))
        return ExecuteResult("exists" if exists else "not_found")
    search, _, line_limit = command.removeprefix("set -o pipefail; ").rpartition(" | head -n ")
    if search.startswith("rg "):
        return run_rg(shlex.split(search.removesuffix(" 2>/dev/null"))[1:], self.env.cwd, int(line_limit))
    return stock_exec(self, command, *args, **options)


class WarmShell:
    """One bash that evaluates each command itself, so cwd and exports persist at no cost. It has no timeout."""

    def __init__(self, environment):
        self.lock = threading.Lock()
        self.marker = os.urandom(8).hex().encode()
        self.input = tempfile.NamedTemporaryFile(prefix="direct-stdin-")  # noqa: SIM115
        pipe = subprocess.PIPE
        variables = local._make_run_env(environment.env)
        self.bash = subprocess.Popen(
            ["bash"], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=variables, bufsize=0
        )
        self.run(f"source {shlex.quote(environment._snapshot_path)}", environment.cwd, None)

    def run(self, command, cwd, stdin_data):
        with self.lock:
            source = os.devnull
            if stdin_data is not None:
                # Hermes's atomic write sets -e and a trap, which must not outlive it.
                source, command = self.input.name, f"({command})"
                with open(source, "wb") as file:
                    file.write(stdin_data.encode())
            report = f"printf '{self.marker.decode()}%s %s\\0' $? \"$PWD\""
            self.bash.stdin.write(
                f"cd {shlex.quote(cwd)} && eval {shlex.quote(command)} <{source}; {report}\n".encode()
            )
            received = bytearray()
            while not (received.endswith(b"\0") and self.marker in received[-4200:]):
                chunk = self.bash.stdout.read(1 << 16)
                if not chunk:
                    raise RuntimeError(f"The command ended the warm shell: {command}")
                received += chunk
        output, _, ending = received[:-1].rpartition(self.marker)
        status, _, cwd = ending.decode().partition(" ")
        return output.decode(errors="replace"), int(status), cwd


def execute_warm(self, command, cwd="", *, stdin_data=None, **_):
    if not hasattr(self, "warm_shell"):
        self.warm_shell = WarmShell(self)
    output, status, self.cwd = self.warm_shell.run(command, cwd or self.cwd, stdin_data)
    return {"output": output, "returncode": status}


def install(*, warm_shell):
    ShellFileOperations.read_file = read_file
    ShellFileOperations._exec = exec_without_shell
    if warm_shell:
        local.LocalEnvironment.execute = execute_warm
