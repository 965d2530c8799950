"""The files that let a conversation's requests be rebuilt, with or without the sidecar.

journal/sessions/<session>     what was added where, as keys and digests
journal/items/<key>/<digest>   the text of one item, shared by every conversation that holds it

Any process forgets an item by removing its folder: see store/replay-journal.ts, which also prunes.
A file that the disk refuses is held in this process, and written when its conversation is next saved.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from typing import Any

from ... import profile

_MAX_UNWRITTEN_FILES = 4096

# By path, the oldest first.
_unwritten: dict[str, str] = {}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


class Journal:
    def __init__(self) -> None:
        self._folder = os.path.join(profile.hermes_home(), "talaria", "journal")

    def stamp(self, session: str) -> object:
        """Changes whenever any process saves the session."""
        if text := _unwritten.get(self._session_path(session)):
            return text
        try:
            file = os.stat(self._session_path(session))
        except OSError:
            return None
        return file.st_ino, file.st_size, file.st_mtime_ns

    def load(self, session: str) -> Any:
        return _read(self._session_path(session))

    def save(self, session: str, state: Any, references: Iterable[str]) -> None:
        for path in map(self._item_path, references):
            if text := _unwritten.get(path):
                self._write(path, text)
        self._write(self._session_path(session), json.dumps(state))

    def put(self, key: str, value: Any) -> str:
        """Stores one version of an item, and gives the reference to it."""
        text = json.dumps(value)
        reference = f"{digest(key)}/{digest(text)}"
        self.renew(reference)
        if not self.holds(reference):
            self._write(self._item_path(reference), text)
        return reference

    def get(self, reference: str) -> Any:
        return _read(self._item_path(reference))

    def holds(self, reference: str) -> bool:
        path = self._item_path(reference)
        return path in _unwritten or os.access(path, os.F_OK)

    def renew(self, reference: str) -> None:
        """Puts off an item's pruning."""
        with contextlib.suppress(OSError):
            os.utime(self._item_path(reference))

    def _write(self, path: str, text: str) -> None:
        try:
            profile.write_private(profile.state_path("journal", *path[len(self._folder) + 1 :].split("/")), text)
            _unwritten.pop(path, None)
        except OSError:
            _unwritten[path] = text
            for oldest in list(_unwritten)[:-_MAX_UNWRITTEN_FILES]:
                _unwritten.pop(oldest, None)

    def _session_path(self, session: str) -> str:
        return f"{self._folder}/sessions/{digest(session)}"

    def _item_path(self, reference: str) -> str:
        return f"{self._folder}/items/{reference}"


def _read(path: str) -> Any:
    if text := _unwritten.get(path):
        return json.loads(text)
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None
