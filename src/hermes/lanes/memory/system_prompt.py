"""What is cut from the memory blocks of the outgoing system prompt. Hermes's stored prompt stays whole."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ... import attachment, caller, switches
from ...errors import SidecarError
from ...seams import memory as hermes
from ..replay import Cut, Turn
from . import owner_entries

_HEADER = re.compile(r"^(═+)\n(MEMORY|USER PROFILE) \([^\n]*? — ([\d,]+)/[\d,]+ chars\]\n\1\n", re.MULTILINE)
_TARGETS = {"MEMORY": "memory", "USER PROFILE": "user"}
# Hermes puts this in the place of an entry that fails its scan.
_BLOCKED = "[BLOCKED:"


class Block(NamedTuple):
    file: Path
    header_start: int
    start: int
    end: int


def find_blocks(prompt: str) -> Iterator[Block]:
    position = 0
    while header := _HEADER.search(prompt, position):
        # The header gives the length of what follows it.
        position = header.end() + int(header[3].replace(",", ""))
        yield Block(hermes.PATH_FOR.get()(_TARGETS[header[2]]), header.start(), header.end(), position)


def _unwanted_entries(prompt: str, block: Block, is_owner: bool) -> Iterator[Cut]:
    """Those that were deleted or edited since Hermes read the file, and the owner's where it is not the owner."""
    delimiter = hermes.DELIMITER.get()
    allowed = set(map(owner_entries.digest, hermes.READ_FILE.get()(block.file)))
    if not is_owner:
        allowed -= owner_entries.read(block.file)
    start = block.start
    for entry in prompt[block.start : block.end].split(delimiter):
        end = min(start + len(entry) + len(delimiter), block.end)
        if not entry.startswith(_BLOCKED) and owner_entries.digest(entry) not in allowed:
            yield Cut(start, end)
        start = end


def edit(turn: Turn, prompt: str, cuts: list[Cut] | None) -> list[Cut] | None:
    if not switches.lane_on("memory"):
        return None
    who = caller.current(turn.session)
    try:
        ready = turn.ask("prepareMemory", {"caller": who})
    except SidecarError:
        ready = None
    is_owner = ready["isOwner"] if ready else caller.is_surely_owner(who)
    may_hide = cuts is None and ready and not attachment.faults.get("guidance")
    edited = list(cuts or ())
    for block in find_blocks(prompt):
        if any(cut.start == block.header_start for cut in edited):
            continue
        if may_hide and block.end - block.start > ready["largeFileChars"]:
            note = f"{block.file.name} is not shown. Its entries come with the messages that they bear on."
            edited.append(Cut(block.header_start, block.end, note))
        else:
            edited.extend(_unwanted_entries(prompt, block, is_owner))
    return sorted(set(edited))
