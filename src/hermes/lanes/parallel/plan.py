"""Splits a model's batch into runs that overlap and runs that do not, with Hermes's own planner for all it knows."""

import itertools
import json
from types import SimpleNamespace
from typing import Any

from ... import sidecar
from ...errors import SidecarError
from ...seams import parallel as seams

PARALLEL, SEQUENTIAL = "parallel", "sequential"
# A tool that Hermes lets overlap, to take the place of a terminal call while it plans.
STAND_IN = "search_files"
WRITERS = frozenset({"write_file", "patch"})

Segment = tuple[str, list[Any]]

# Hermes abandons calls that overlap after 420 s.
_MAX_TIMEOUT_S = 400
_SCREEN_TIMEOUT_S = 2.0


def id_of(tool_call_id: Any) -> str:
    """Some providers' ids have a second half, which Hermes may drop."""
    return str(tool_call_id or "").partition("|")[0]


def plain_command(args: Any) -> str | None:
    """The command of a terminal call that asks for nothing more, such as a background job or a pty."""
    if not isinstance(args, dict) or any(args[key] for key in args.keys() - {"command", "workdir", "timeout"}):
        return None
    command, timeout = args.get("command"), args.get("timeout") or 0
    is_plain = (
        isinstance(timeout, int | float) and timeout <= _MAX_TIMEOUT_S and isinstance(args.get("workdir") or "", str)
    )
    return command if is_plain and isinstance(command, str) else None


def _command_of(call: Any) -> str | None:
    try:
        return plain_command(json.loads(call.function.arguments)) if call.function.name == "terminal" else None
    except (TypeError, ValueError):
        return None


def _candidates(calls: list[Any]) -> set[int]:
    """The `id()` of each terminal call whose text only reads."""
    commands = {id(call): command for call in calls if (command := _command_of(call))}
    # A call is later known by its id alone.
    if not commands or len({id_of(call.id) for call in calls} - {""}) < len(calls):
        return set()
    try:
        passed = sidecar.call("parallel.screen", {"commands": [*commands.values()]}, timeout_s=_SCREEN_TIMEOUT_S).fields
    except SidecarError:
        return set()
    return set(itertools.compress(commands, passed))


def by_hermes(calls: list[Any], options: dict[str, Any]) -> list[Segment]:
    planned = (seams.PLANNER.stock or seams.PLANNER.get())(calls, **options)
    return planned if isinstance(planned, list) else [(PARALLEL if planned else SEQUENTIAL, calls)]


def segments(calls: list[Any], options: dict[str, Any]) -> list[Segment]:
    candidates = _candidates(calls)
    stand_in = SimpleNamespace(function=SimpleNamespace(name=STAND_IN, arguments="{}"))
    planned: list[Segment] = []
    # Hermes overlaps a write with calls on other paths, but a search or a command may read any path.
    for _, same_kind in itertools.groupby(calls, lambda call: call.function.name in WRITERS):
        run = list(same_kind)
        originals = iter(run)
        for kind, members in by_hermes([stand_in if id(call) in candidates else call for call in run], options):
            planned.append((kind, list(itertools.islice(originals, len(members)))))
    return planned
