"""Does the file work of write_file and patch in the engine, in place of their shell commands.

Hermes's own code still runs from top to bottom, guards included. Whatever the engine does not do goes to the shell.
"""

import contextlib
import functools
import os
import stat
from typing import Any

from ...errors import Declined, SidecarError
from ...seams import Seam, SeamError
from ...seams import write as seams
from ...seams.read import FILE_OPERATIONS, LOCAL_FILES
from ...tool_call import ToolCall
from .. import local_files
from . import helper_commands
from .files import Files

SEAMS: tuple[Seam, ...] = (*LOCAL_FILES, seams.EXEC, seams.ATOMIC_WRITE, seams.EXECUTE_RESULT)

# Under Git Bash, paths and modes are not the system's own.
_NEEDED = os.name == "posix"
# These name something else in the sidecar than in a command.
_PER_PROCESS = ("/proc/", "/dev/fd/", "/dev/std")


def _call_to_serve(operations: Any) -> ToolCall | None:
    return local_files.call_to_serve(operations, ("write_file", "patch"), "shell")


def _files_of(call: ToolCall) -> Files:
    files: Files = call.shared.setdefault(Files, Files())
    return files


def _locate(operations: Any, path: str) -> str | None:
    # A command would take a leading dash for an option.
    if path.startswith("-") or path.endswith("/"):
        return None
    full = path if os.path.isabs(path) else os.path.join(operations.env.cwd, path)
    return full if os.path.isabs(full) and local_files.is_utf8(full) and not full.startswith(_PER_PROCESS) else None


def _served(call: ToolCall, output: str, status: int) -> Any:
    call.lane = "write"
    return seams.EXECUTE_RESULT.get()(stdout=output, exit_code=status)


def _exec(operations: Any, command: str, *args: Any, **options: Any) -> Any:
    if (call := _call_to_serve(operations)) is not None:
        files = _files_of(call)
        if not args and not options:
            # Each of these commands is safe to run again.
            with contextlib.suppress(SidecarError):
                if answer := helper_commands.answer(command, files, functools.partial(_locate, operations)):
                    return _served(call, *answer)
        files.forget()
    return seams.EXEC.stock(operations, command, *args, **options)


@functools.cache
def _new_file_mode() -> int:
    """Hermes 0.19 leaves a new file with the mode of its temporary file. Later releases widen that to the umask."""
    recorder = FILE_OPERATIONS.get()(None)
    recorder._exec = lambda script, **_: script
    atomic_write = seams.ATOMIC_WRITE.stock or seams.ATOMIC_WRITE.get()
    return 0o666 if "=rw" in atomic_write(recorder, "file", "") else 0o600


def _atomic_write(operations: Any, path: str, content: str) -> Any:
    call = _call_to_serve(operations)
    if call is not None and (file := _locate(operations, path)) is not None:
        try:
            _files_of(call).replace(file, content.encode(), _new_file_mode())
            return _served(call, "", 0)
        except (Declined, UnicodeEncodeError):
            # Nothing was changed, and Hermes has its own words for whatever stood in the way.
            pass
        except SidecarError as error:
            unknown = "The write may or may not have happened, so read the file before you try again."
            return _served(call, f"{unknown} {error}", 1)
    return seams.ATOMIC_WRITE.stock(operations, path, content)


def probe(folder: str) -> None:
    if not _NEEDED:
        return
    path, model = os.path.join(folder, "written"), os.path.join(folder, "model")
    os.close(os.open(model, os.O_CREAT, _new_file_mode()))
    operations = local_files.probe_operations(folder)
    operations._atomic_write(path, "old")
    first = os.stat(path)
    os.chmod(path, 0o751)
    operations._atomic_write(path, "new\r\n")
    second = os.stat(path)
    with open(path, "rb") as file:
        found = (first.st_mode, stat.S_IMODE(second.st_mode), first.st_ino != second.st_ino, file.read())
    if found != (os.stat(model).st_mode, 0o751, True, b"new\r\n") or len(os.listdir(folder)) != 2:
        raise SeamError("Hermes writes files in a way that Talaria does not know")


def attach(ctx: Any) -> None:
    if _NEEDED:
        seams.EXEC.replace(_exec)
        seams.ATOMIC_WRITE.replace(_atomic_write)
