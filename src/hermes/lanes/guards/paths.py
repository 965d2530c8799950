"""Hermes resolves dozens of paths for each check, and nearly all of them lie in the same few folders."""

import functools
import os
import re
import stat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...seams import guards as seams
from .sharing import Answers, fresh_answers, shared

_SystemPath = Path if TYPE_CHECKING else type(Path())
# Absolute, with no empty, `.` or `..` part, and shallow enough to recurse on.
_PLAIN_PATH = re.compile(r"(?:/(?!\.\.?(?:/|\Z))[^/]+){1,100}")


def _is_link(path: str) -> bool:
    try:
        return stat.S_ISLNK(os.lstat(path).st_mode)
    except OSError:
        return False


def _resolve(path: str, answers: Answers) -> str:
    real: str | None = answers.get(path)
    if real is None:
        folder, _, name = path.rpartition("/")
        real = f"{_resolve(folder, answers).rstrip('/') if folder else ''}/{name}"
        if _is_link(real):
            real = str(seams.REAL_PATH.stock(path))
        answers[path] = real
    return real


def real_path(filename: Any, **options: Any) -> Any:
    """os.path.realpath, which looks at each folder once in a call. Links are still followed by Python's own code."""
    answers = fresh_answers()
    if answers is not None and not options.get("strict"):
        path = os.fspath(filename)
        if isinstance(path, str) and _PLAIN_PATH.fullmatch(path):
            return _resolve(path, answers)
    return seams.REAL_PATH.stock(filename, **options)


class FixedPath(_SystemPath):  # type: ignore[misc, valid-type]
    """A folder of Hermes's. The blocked paths under it are spelled once, and resolved once in each call."""

    def __truediv__(self, name: Any) -> "FixedPath":
        return _child(str(self), name)

    @shared
    def resolve(self, strict: bool = False) -> "FixedPath":
        return fixed_path(str(super().resolve(strict)))


# These two keep only the spelling of paths, and nothing about the disk.
@functools.lru_cache(maxsize=1024)
def fixed_path(path: str) -> FixedPath:
    return FixedPath(path)


@functools.lru_cache(maxsize=1024)
def _child(folder: str, name: Any) -> FixedPath:
    return fixed_path(str(Path(folder, name)))
