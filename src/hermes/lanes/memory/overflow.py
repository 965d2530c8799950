"""A view of Hermes's memory store for one call, which also holds the caller's entries in Talaria's store.

Hermes's own code runs on it: approval, scan, lock, drift check, matching and batches. Only the size limit and the
final write differ.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...seams import memory as hermes
from . import owner_entries


@dataclass
class Overflow:
    is_owner: bool
    # The caller's entries in Talaria's store that the call may mean.
    entries: list[str]
    # Takes the entries to add and to remove. None while Talaria's store is out of reach.
    save: Callable[[list[str], list[str]], None] | None


def _as_read_back(entries: list[str]) -> list[str]:
    """An entry that holds the delimiter is several entries once it is in the file."""
    delimiter = hermes.DELIMITER.get()
    text = delimiter.join(entries).replace("\r\n", "\n").replace("\r", "\n")
    return [entry.strip() for entry in text.split(delimiter)]


class View:
    """Hermes locks the file, checks it for drift, loads it with `_set_entries`, edits the list and writes it."""

    def __init__(self, store: Any, overflow: Overflow) -> None:
        vars(self).update(vars(store))
        self._hermes: Any = super()
        self._store = store
        self._overflow = overflow
        self._target = ""
        self.is_loaded = False
        self._in_file: list[str] = []
        self.saved_outside_file = False

    def usage(self) -> str:
        return f"{self._char_count(self._target):,}/{self._hermes._char_limit(self._target):,}"

    def finish(self) -> None:
        """Hands the counts of failures back to the agent's own store."""
        own = {name: value for name, value in vars(self).items() if name in vars(self._store)}
        vars(self._store).update({name: value for name, value in own.items() if not name.endswith("_entries")})
        if self._target and self._overflow.is_owner:
            self._store._set_entries(self._target, self._in_file)

    @contextlib.contextmanager
    def _file_lock(self, path: Path) -> Iterator[None]:
        with self._hermes._file_lock(path):
            self.is_loaded = False
            yield

    def _char_limit(self, target: str) -> int:
        # The drift check comes before loading, and needs the real limit.
        return sys.maxsize if self.is_loaded and self._overflow.save else int(self._hermes._char_limit(target))

    def _char_count(self, target: str) -> int:
        in_file = self._in_file if self._target else self._entries_for(target)
        return len(hermes.DELIMITER.get().join(in_file))

    def _entries_for(self, target: str) -> list[str]:
        # Before anything is loaded, the agent's own list would show the owner's entries.
        is_safe = self._target or self._overflow.is_owner
        entries: list[str] = self._hermes._entries_for(target) if is_safe else self._overflow.entries
        return entries

    def _set_entries(self, target: str, entries: list[str]) -> None:
        if not self.is_loaded:
            self.is_loaded, self._target = True, target
            self._in_file = list(entries) if self._overflow.is_owner else []
            entries = list(dict.fromkeys([*self._in_file, *self._overflow.entries]))
        self._hermes._set_entries(target, entries)

    def _write_file(self, path: Path, entries: list[str]) -> None:
        overflow = self._overflow
        removed = [entry for entry in overflow.entries if entry not in entries]
        # One transaction then replaces a stored entry, so a failure cannot lose both versions.
        for_file = self._share_of_file(entries, takes_new=not removed) if overflow.is_owner else []
        added = [entry for entry in entries if entry not in for_file and entry not in overflow.entries]
        if overflow.save and (added or removed):
            overflow.save(added, removed)
            self.saved_outside_file = bool(added)
        if for_file != self._in_file:
            owner_entries.note_write(path, self._in_file, _as_read_back(for_file))
            self._hermes._write_file(path, for_file)
            self._in_file = for_file

    def _share_of_file(self, entries: list[str], *, takes_new: bool) -> list[str]:
        if self._overflow.save is None:
            return entries
        chosen = set(self._in_file)
        for new in (entry for entry in entries if takes_new and entry not in self._overflow.entries):
            text = hermes.DELIMITER.get().join(entry for entry in entries if entry in chosen or entry == new)
            if len(text) <= self._hermes._char_limit(self._target):
                chosen.add(new)
        return [entry for entry in entries if entry in chosen]

    def _success_response(self, target: str, *args: Any, **options: Any) -> Any:
        self.is_loaded = False
        response = self._hermes._success_response(target, *args, **options)
        if self._entries_for(target) != self._in_file:
            # The view holds only some of the store's entries.
            response.pop("entry_count", None)
        return response


@functools.cache
def _view_class(store_class: type) -> type[View]:
    return type("OverflowView", (View, store_class), {})


def view_of(store: Any, overflow: Overflow) -> Any:
    store_class: Any = type(store)
    return _view_class(store_class)(store, overflow)
