"""Runs the local backend's commands in the engine's warm shells, beneath approval and redaction."""

import inspect
import json
import os
from collections.abc import Callable
from typing import Any

from ... import lifecycle, switches, tool_call
from ...seams import SeamError
from ...seams import shell as seams
from .. import head_start

SEAMS = seams.REQUIRED
_SUPPORTED = os.name == "posix"

if _SUPPORTED:
    from . import background, login, session_cwd, sessions
    from .command import LOST, Command


def _serves(environment: Any) -> bool:
    # A subclass may be a sandbox.
    local = type(environment) is seams.LOCAL_ENVIRONMENT.get()
    return local and switches.lane_on("shell") and login.of(environment).can_be_repeated()


def _execute(environment: Any, command: str, cwd: str = "", **options: Any) -> Any:
    if not _serves(environment):
        return seams.EXECUTE.stock(environment, command, cwd, **options)
    return Command(environment).run(command, cwd, options)


def _create_session(database: Any, session_id: str, *args: Any, **options: Any) -> Any:
    sessions.inherit(options.get("parent_session_id"), session_id)
    return seams.CREATE_SESSION.stock(database, session_id, *args, **options)


def _report_loss(call: tool_call.ToolCall, proceed: Callable[[], Any]) -> Any:
    result = proceed()
    if LOST not in call.shared or call.tool != "terminal":
        return result
    return json.dumps({"output": "", "exit_code": -1, "error": call.shared[LOST], "status": "error"})


def session_view(session_id: str, task_id: str, workdir: str | None) -> dict[str, Any] | None:
    """What a read-only terminal call would meet, or None if this lane would not run it."""
    if seams.EXECUTE.stock is None or seams.TERMINAL_CONFIG.get()()["env_type"] != "local":
        return None
    call = tool_call.ToolCall("terminal", {}, {"session_id": session_id, "task_id": task_id}, None)
    token = tool_call.current.set(call)
    try:
        environment = seams.FILE_OPERATIONS.get()(task_id).env
        if not _serves(environment):
            return None
        variables = Command(environment).variables
        cwd = os.path.join(environment.cwd, os.path.expanduser(workdir or "."))
    finally:
        tool_call.current.reset(token)
    imported = [name.removeprefix("BASH_FUNC_")[:-2] for name in variables if name.startswith("BASH_FUNC_")]
    return {"cwd": os.path.normpath(cwd), "variables": variables, "definitions": imported}


def _start_ahead(call: tool_call.ToolCall) -> None:
    """Makes Hermes's environment, which runs the login scripts, and the session's warm shell."""
    if switches.lane_on("shell"):
        call.shared["read_only"] = {}
        environment = seams.FILE_OPERATIONS.get()(call.task_id).env
        if _serves(environment):
            environment.execute("true")


def probe(folder: str) -> None:
    if not _SUPPORTED:
        return
    if not {"command", "env_vars"} <= inspect.signature(seams.SPAWN_LOCAL.get()).parameters.keys():
        raise SeamError("Hermes's spawn_local no longer takes command and env_vars")
    execute = seams.EXECUTE.stock or seams.EXECUTE.get()
    # Made without its login shell, which may be slow or may redefine `cat`.
    local = seams.LOCAL_ENVIRONMENT.get()
    environment = object.__new__(local)
    super(local, environment).__init__(cwd=folder, timeout=20)
    vars(environment).update(seams.WITHOUT_SNAPSHOT)
    try:
        os.mkdir(inner := os.path.join(folder, "inner"))
        result = execute(environment, "cd inner; cat; printf err >&2; (exit 3)", stdin_data="in\r\n")
        if (result["output"][-7:], result["returncode"], environment.cwd) != ("in\r\nerr", 3, inner):
            raise SeamError("Hermes's local shell no longer reports output, status and cwd as it did")
        result = {"output": "out" + seams.cwd_line(environment, folder)}
        seams.TAKE_CWD.get()(environment, result)
        if (result["output"], environment.cwd) != ("out", folder):
            raise SeamError("Hermes's local shell marks a command's last cwd in a new way")
    finally:
        environment.cleanup()


def attach(ctx: Any) -> None:
    if not _SUPPORTED:
        return
    seams.EXECUTE.replace(_execute)
    seams.INIT_SESSION.replace(login.init_session)
    seams.SPAWN_LOCAL.replace(background.spawn_local)
    if seams.CREATE_SESSION.exists():
        seams.CREATE_SESSION.replace(_create_session)
    ctx.register_hook("subagent_start", sessions.inherit)
    lifecycle.around_tool_call.append(_report_loss)
    head_start.add(ctx, "terminal", _start_ahead)
    session_cwd.attach()
