"""Shares the work that Hermes repeats inside one tool call.

Every guard is still Hermes's own code and runs in every call. No answer outlives the call that asked for it.
"""

import gc
import marshal
import os
from collections.abc import Callable
from typing import Any

from ... import lifecycle, tool_call
from ...seams import Seam, SeamError
from ...seams import guards as seams
from .. import local_files
from . import evidence, paths
from .sharing import SERVED, Answers, fresh_answers, in_served_call, shared

SEAMS: tuple[Seam, ...] = (seams.LOAD_CONFIG, seams.READ_CONFIG)

_LANE_OF_TOOL = {
    "read_file": "read",
    "search_files": "search",
    "terminal": "shell",
    "write_file": "shell",
    "patch": "shell",
}


def _may_move_paths(call: tool_call.ToolCall) -> bool:
    """A command can make or move a link between two checks, and so can a patch of several files."""
    return call.tool == "terminal" or (call.tool == "patch" and call.args.get("mode", "replace") != "replace")


def _share_within(call: tool_call.ToolCall, proceed: Callable[[], Any]) -> Any:
    lane = _LANE_OF_TOOL.get(call.tool)
    if lane is None or not local_files.lane_on(call, lane):
        return proceed()
    call.shared[SERVED] = True
    if not _may_move_paths(call):
        call.shared[Answers] = Answers()
    try:
        return proceed()
    finally:
        # A thread or task that the call started can go on seeing it as the current one.
        call.shared.pop(Answers, None)


def _load_config() -> Any:
    """The same private copy of Hermes's current settings, made in C."""
    if in_served_call():
        try:
            return marshal.loads(marshal.dumps(seams.READ_CONFIG.get()()))
        except ValueError:
            pass  # YAML has types, such as dates, that marshal lacks.
    return seams.LOAD_CONFIG.stock()


def _lint(operations: Any, path: str, content: str) -> Any:
    """A Python file's syntax tree has no cycles, but is large enough to set off a 50 ms collection of all of Hermes."""
    pauses = path.endswith(".py") and gc.isenabled()
    if pauses:
        gc.disable()
    try:
        return seams.CHECK_LINT.stock(operations, path, content)
    finally:
        if pauses:
            gc.enable()


def _check_lint(operations: Any, path: str, content: str | None = None) -> Any:
    """A patch has the same text checked twice after its one write. A linter can take long, so this does not expire."""
    call = tool_call.current.get()
    if call is None or Answers not in call.shared or content is None:
        return seams.CHECK_LINT.stock(operations, path, content)
    key = (seams.CHECK_LINT, path, content)
    if key not in call.shared:
        call.shared[key] = _lint(operations, path, content)
    return call.shared[key]


def _as_fixed_path(find_folder: Callable[[], Any]) -> Callable[[], Any]:
    return shared(lambda: find_folder() if fresh_answers() is None else paths.fixed_path(find_folder()))


def _fits(seam: Seam) -> bool:
    try:
        seam.check()
    except SeamError:
        return False
    return True


def probe(folder: str) -> None:
    if (seams.LOAD_CONFIG.stock or seams.LOAD_CONFIG.get())() != seams.READ_CONFIG.get()():
        raise SeamError("Hermes's load_config no longer gives a copy of what load_config_readonly gives")


def attach(ctx: Any) -> None:
    seams.LOAD_CONFIG.replace(_load_config)
    for seam in filter(_fits, seams.REPEATED):
        seam.replace(shared(seam.get()))
    for seam in filter(_fits, seams.HERMES_FOLDERS):
        seam.replace(_as_fixed_path(seam.get()))
    if _fits(seams.CHECK_LINT):
        seams.CHECK_LINT.replace(_check_lint)
    if os.name == "posix":
        seams.REAL_PATH.replace(paths.real_path)
        seams.RESOLVE.replace(paths.resolve)
        # Windows could not delete a profile while its database was open.
        if all(map(_fits, (seams.OPEN_EVIDENCE, seams.EVIDENCE_PATH))):
            seams.OPEN_EVIDENCE.replace(evidence.open_database)
    lifecycle.around_tool_call.append(_share_within)
