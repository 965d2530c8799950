"""Hermes's memory tool. Newer releases keep the store in a module of its own, and import it into the old one."""

from . import Seam

_TOOL = "tools.memory_tool"
_STORE = (_TOOL, "tools.memory_tool_store")

TOOL = Seam(_TOOL, "memory_tool", ("action", "target", "content", "old_text", "operations", "store"), ("new_text",))
APPLY_STAGED = Seam(_TOOL, "apply_memory_pending", ("payload", "store"))
STAGE = Seam("tools.write_approval", "stage_write", ("subsystem", "payload", "summary", "origin"))
SCAN = Seam(_STORE, "_scan_memory_content", ("content",))
DELIMITER = Seam(_STORE, "ENTRY_DELIMITER")
STORE = Seam(_STORE, "MemoryStore")

# What lanes/memory/overflow.py calls or overrides in its subclass of the store.
PATH_FOR = Seam(_STORE, "MemoryStore._path_for", ("target",))
READ_FILE = Seam(_STORE, "MemoryStore._read_file", ("path",))
RENDER_BLOCK = Seam(_STORE, "MemoryStore._render_block", ("target", "entries"))
STORE_METHODS = (
    PATH_FOR,
    READ_FILE,
    RENDER_BLOCK,
    Seam(_STORE, "MemoryStore._file_lock", ("path",)),
    Seam(_STORE, "MemoryStore._write_file", ("path", "entries")),
    Seam(_STORE, "MemoryStore._entries_for", ("target",)),
    Seam(_STORE, "MemoryStore._set_entries", ("target", "entries")),
    Seam(_STORE, "MemoryStore._char_count", ("target",)),
    Seam(_STORE, "MemoryStore._char_limit", ("target",)),
    Seam(_STORE, "MemoryStore._success_response", ("target", "message"), ("progressed", "extra")),
)
