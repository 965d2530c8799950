"""`hermes talaria ...` and `/talaria ...`. The engine parses both."""

import os
import sys
from typing import Any

from . import caller, profile, sidecar, switches
from .errors import SidecarError
from .on_import import after_import

_HELP = "Fast tools, slim tool lists and unbounded memory"
_CHAT_DEADLINE_S = 20
_COMMAND_TABLE = "hermes_cli.commands"
_APPROVAL_COMMANDS = "hermes_cli.write_approval_commands"
_CHAT_SERVERS = ("gateway.run", "tui_gateway.server")


def _take_all_arguments(parser: Any) -> None:
    # With no prefix of its own, argparse passes options such as --help on.
    parser.prefix_chars = "\0"
    parser.add_argument("talaria_arguments", nargs="...")


def _run_cli(args: Any) -> None:
    import subprocess

    from . import launch

    try:
        command = [*launch.host_command("cli"), *args.talaria_arguments]
    except SidecarError as error:
        sys.exit(f"talaria: {error}")
    env = {**os.environ, "HERMES_HOME": profile.hermes_home(), "TALARIA_HERMES_PYTHON": sys.executable}
    sys.exit(subprocess.run(command, env=env, check=False).returncode)


def _run_chat(text: str) -> str:
    if switch := switches.off_switch():
        return f"Talaria is turned off by {switch}."
    who = caller.of_command(text)
    if who is None:
        return "Talaria cannot tell who sent this command, so it did nothing."
    try:
        return str(sidecar.call("chat", {"text": text, "caller": who}, timeout_s=_CHAT_DEADLINE_S).fields)
    except SidecarError as error:
        return f"Talaria: {error}"


def _attach_lanes() -> None:
    # The lifecycle module imports this one.
    from . import lifecycle

    lifecycle.ensure_attached()


def register(ctx: Any) -> None:
    def add_chat_command() -> None:
        ctx.register_command("talaria", _run_chat, _HELP, "[help|status|memory|rules|trace|...]")

    ctx.register_cli_command("talaria", _HELP, _take_all_arguments, _run_cli)
    # Registering imports Hermes's command table, which takes 80 ms. A process with no chat never needs it.
    if any(module in sys.modules for module in (_COMMAND_TABLE, *_CHAT_SERVERS)):
        add_chat_command()
    else:
        after_import(_COMMAND_TABLE, add_chat_command)
    # `/memory approve` may come before any message, and only the memory lane knows whose the write is.
    if switches.plugin_on():
        after_import(_APPROVAL_COMMANDS, _attach_lanes)
