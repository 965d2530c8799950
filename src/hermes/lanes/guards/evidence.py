"""Hermes notes each edit in a database, which it opens, sets up and closes every time, with several disk syncs.

Only the connection is kept here. Each note is still written and committed by Hermes before its call returns.
"""

import os
import sqlite3
import threading
from typing import Any

from ...seams import guards as seams
from .sharing import in_served_call

# A connection belongs to the thread that opened it, and closes when that thread ends.
_kept = threading.local()


def _identity() -> tuple[int, int, int] | None:
    """Changes with the profile, when the file is replaced, and after a fork."""
    try:
        file = os.stat(seams.EVIDENCE_PATH.get()())
    except OSError:
        return None
    return os.getpid(), file.st_dev, file.st_ino


def _is_idle(connection: Any) -> bool:
    try:
        return not connection.in_transaction
    except sqlite3.ProgrammingError:
        return False  # Hermes has closed it.


def open_database() -> Any:
    if not in_served_call():
        return seams.OPEN_EVIDENCE.stock()
    identity = getattr(_kept, "identity", None)
    if identity is None or identity != _identity() or not _is_idle(_kept.connection):
        _kept.identity = _kept.connection = None
        _kept.connection = seams.OPEN_EVIDENCE.stock()
        _kept.identity = _identity()
    return _kept.connection
