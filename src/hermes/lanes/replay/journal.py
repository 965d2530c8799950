"""The files that let a conversation's requests be rebuilt, with or without the sidecar.

journal/sessions/<session>     what was added where, as keys and digests
journal/items/<key>/<digest>   the text of one item, shared by every conversation that holds it

Any process forgets an item by removing its folder: see store/replay-journal.ts, which also prunes.
"""

import contextlib
import hashlib
import json
import os
from typing import Any

from ... import profile


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


class Journal:
    def __init__(self) -> None:
        self._folder = os.path.join(profile.hermes_home(), "talaria", "journal")

    def stamp(self, session: str) -> tuple[int, int, int] | None:
        """Changes whenever any process saves the session."""
        try:
            file = os.stat(self._session_path(session))
        except OSError:
            return None
        return file.st_ino, file.st_size, file.st_mtime_ns

    def load(self, session: str) -> Any:
        return _read(self._session_path(session))

    def save(self, session: str, state: Any) -> None:
        profile.write_private(profile.state_path("journal", "sessions", digest(session)), json.dumps(state))

    def put(self, key: str, value: Any) -> str:
        """Stores one version of an item, and gives the reference to it."""
        text = json.dumps(value)
        reference = f"{digest(key)}/{digest(text)}"
        self.renew(reference)
        if not self.holds(reference):
            profile.write_private(profile.state_path("journal", "items", *reference.split("/")), text)
        return reference

    def get(self, reference: str) -> Any:
        return _read(self._item_path(reference))

    def holds(self, reference: str) -> bool:
        return os.access(self._item_path(reference), os.F_OK)

    def renew(self, reference: str) -> None:
        """Puts off an item's pruning."""
        with contextlib.suppress(OSError):
            os.utime(self._item_path(reference))

    def _session_path(self, session: str) -> str:
        return f"{self._folder}/sessions/{digest(session)}"

    def _item_path(self, reference: str) -> str:
        return f"{self._folder}/items/{reference}"


def _read(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None
