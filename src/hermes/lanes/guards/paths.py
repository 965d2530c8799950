"""Hermes resolves dozens of paths for each check, and nearly all of them lie in the same few folders.

A plain absolute path with no link in it resolves to itself, so each folder needs one look in a call.
Every other path is resolved by Python's own code.
"""

import functools
import os
import re
import stat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...seams import guards as seams
from .sharing import Answers, fresh_answers

_SystemPath = Path if TYPE_CHECKING else type(Path())
# Absolute, with no empty, `.` or `..` part, and shallow enough to recurse on.
_PLAIN_PATH = re.compile(r"(?:/(?!\.\.?(?:/|\Z))[^/]+){1,100}")


def _is_link(path: str) -> bool:
    try:
        return stat.S_ISLNK(os.lstat(path).st_mode)
    except OSError:
        return False


def _has_no_link(path: str, answers: Answers) -> bool:
    if path not in answers:
        folder = path.rpartition("/")[0]
        answers[path] = (not folder or _has_no_link(folder, answers)) and not _is_link(path)
    return bool(answers.get(path))


def _resolves_to_itself(path: Any) -> bool:
    if (answers := fresh_answers()) is None:
        return False
    text = os.fspath(path)
    known = answers.get(text)
    if known is None:
        return isinstance(text, str) and bool(_PLAIN_PATH.fullmatch(text)) and _has_no_link(text, answers)
    return bool(known)


def real_path(filename: Any, **options: Any) -> Any:
    if not options.get("strict") and _resolves_to_itself(filename):
        return os.fspath(filename)
    return seams.REAL_PATH.stock(filename, **options)


def resolve(path: Path, strict: bool = False) -> Any:
    return path if not strict and _resolves_to_itself(path) else seams.RESOLVE.stock(path, strict)


class FixedPath(_SystemPath):  # type: ignore[misc, valid-type]
    """A folder of Hermes's, under which it spells out the same blocked paths for every search hit."""

    def __truediv__(self, name: Any) -> "FixedPath":
        return _child(str(self), name)


# This keeps only the spelling of paths, and nothing about the disk.
@functools.lru_cache(maxsize=1024)
def _child(folder: str, name: Any) -> FixedPath:
    return FixedPath(folder, name)


def fixed_path(folder: Path) -> FixedPath:
    return _child(str(folder), "")
