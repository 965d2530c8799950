"""`hermes talaria ...` and `/talaria ...`. The engine parses both."""

import os
import sys
from typing import Any

from . import caller, profile, sidecar, switches
from .errors import SidecarError

_HELP = "Fast tools, slim tool lists and unbounded memory"
_CHAT_DEADLINE_S = 20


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


def register(ctx: Any) -> None:
    ctx.register_cli_command("talaria", _HELP, _take_all_arguments, _run_cli)
    ctx.register_command("talaria", _run_chat, _HELP, "[help|status|memory|rules|trace|...]")
