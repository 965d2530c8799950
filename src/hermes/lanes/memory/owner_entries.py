"""Which entries of Hermes's files the owner saved through the memory tool. Groups and other people do not get them.

The list is a file of digests beside the store, so that it holds without the sidecar. The engine reads it too.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ... import profile

_FOLDER = "owner-entries"
# An editor may change these without changing the entry.
_LAYOUT = dict.fromkeys(map(ord, " \t\r\n\ufeff"))


def digest(entry: str) -> str:
    return hashlib.sha256(entry.translate(_LAYOUT).encode(errors="replace")).hexdigest()


def read(file: Path) -> set[str]:
    try:
        return set(Path(profile.hermes_home(), "talaria", _FOLDER, file.name).read_text(encoding="ascii").split())
    except FileNotFoundError:
        return set()


def note_write(file: Path, before: Iterable[str], after: Iterable[str]) -> None:
    """Call this under Hermes's lock and before the file changes, so that no new entry is ever unlisted."""
    old, new, listed = set(map(digest, before)), set(map(digest, after)), read(file)
    if (owned := (listed & old) | (new - old)) != listed:
        profile.write_private(profile.state_path(_FOLDER, file.name), "\n".join(sorted(owned)))
