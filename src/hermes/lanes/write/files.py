"""The files of one write_file or patch call, as the engine sees them."""

import os
from typing import NamedTuple

from ... import sidecar
from ...errors import Declined

# Most source files fit, so that one look answers every question about them.
_MIN_LOOK_BYTES = 64 * 1024


class _Look(NamedTuple):
    path: str
    size: int | None
    folder_exists: bool
    head: bytes


class Files:
    """Keeps the last look at a file until anything is changed. Methods raise SidecarError where they have no answer."""

    def __init__(self) -> None:
        self._last: _Look | None = None

    def forget(self) -> None:
        self._last = None

    def size(self, path: str) -> int | None:
        """None for a missing file."""
        return self._look(path, 0).size

    def content(self, path: str, count: int | None = None) -> bytes | None:
        """The whole file or its first `count` bytes, and None for a missing file."""
        look = self._look(path, count)
        return None if look.size is None else look.head[:count]

    def make_folder(self, path: str) -> None:
        if not (self._last and self._last.folder_exists and os.path.dirname(self._last.path) == path):
            self.forget()
            sidecar.call("file.makeFolder", {"path": path})

    def replace(self, path: str, content: bytes, new_file_mode: int) -> None:
        self.forget()
        reply = sidecar.call("file.replace", {"path": path, "newFileMode": new_file_mode}, content)
        # The content is not kept, since Hermes reads it back to verify the write.
        self._last = _Look(path, reply.fields["fileSize"], True, b"")

    def _look(self, path: str, count: int | None) -> _Look:
        if self._last is None or self._last.path != path or not _covers(self._last, count):
            max_bytes = None if count is None else max(count, _MIN_LOOK_BYTES)
            reply = sidecar.call("file.inspect", {"path": path, "maxBytes": max_bytes})
            self._last = _Look(path, reply.fields["fileSize"], reply.fields["folderExists"], reply.body)
            if not _covers(self._last, count):
                raise Declined("too_large", "The engine gave only the start of the file")
        return self._last


def _covers(look: _Look, count: int | None) -> bool:
    return look.size is None or len(look.head) >= (look.size if count is None else min(count, look.size))
