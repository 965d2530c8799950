"""Checks each lane against this Hermes, and attaches those that fit."""

import contextlib
import importlib
import json
import logging
import os
import tempfile
from types import ModuleType
from typing import Any

from . import lanes, launch, profile
from .seams import SeamError

_log = logging.getLogger("talaria")

# For each lane, why it is off, or None once it is attached.
faults: dict[str, str | None] = {}


def _fingerprint(lane: ModuleType) -> str:
    files = {seam.file for seam in lane.SEAMS} | {str(lane.__file__)}
    return json.dumps([launch.VERSION, sorted((stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, files))])


def _read_passed_probes() -> dict[str, str]:
    try:
        with open(profile.state_path("probes.json"), encoding="utf-8") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _probe(lane: ModuleType) -> None:
    try:
        with tempfile.TemporaryDirectory(prefix="talaria-probe-") as folder:
            lane.probe(os.path.realpath(folder))
    except SeamError:
        raise
    except Exception as error:
        raise SeamError(f"A trial of Hermes's own code failed: {error!r}") from error


def _attach(name: str, ctx: Any, passed: dict[str, str]) -> None:
    if fault := faults.get(lanes.BUILDS_ON.get(name, "")):
        raise SeamError(fault)
    lane = importlib.import_module(f"{lanes.__name__}.{name}")
    for seam in lane.SEAMS:
        seam.check()
    # A probe spawns shells, so a pass stands until one of the files behind it changes.
    if hasattr(lane, "probe") and passed.get(name) != (fingerprint := _fingerprint(lane)):
        _probe(lane)
        passed[name] = fingerprint
    try:
        lane.attach(ctx)
    except Exception:
        for seam in lane.SEAMS:
            seam.restore()
        raise


def attach_all(ctx: Any, *, probe_again: bool = False) -> None:
    before = {} if probe_again else _read_passed_probes()
    passed = dict(before)
    for name in lanes.NAMES:
        try:
            _attach(name, ctx, passed)
            faults[name] = None
        except Exception as error:
            faults[name] = str(error) or type(error).__name__
            _log.warning("Talaria's %s lane is off: %s", name, faults[name], exc_info=_log.isEnabledFor(logging.DEBUG))
    if passed != before:
        with contextlib.suppress(OSError):
            profile.write_private(profile.state_path("probes.json"), json.dumps(passed))
