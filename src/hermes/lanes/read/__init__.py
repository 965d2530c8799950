"""Serves read_file's pages from the engine, beneath Hermes's guards. All else keeps Hermes's own handling."""

import os
from typing import Any

from ... import sidecar
from ...errors import SidecarError
from ...seams import Seam, SeamError
from ...seams import read as seams
from ...tool_call import ToolCall
from .. import local_files

_NEEDED = not seams.NATIVE_READ.exists()
SEAMS: tuple[Seam, ...] = (*seams.LOCAL_FILES, *seams.PAGES) if _NEEDED else (seams.NATIVE_READ,)

_MAX_CHARACTER_BYTES = 4
# Hermes's clean-up goes line by line, and changes only text that holds one of these.
_FENCE_SIGNS = ("\x07", "\x1b]", "__HERMES_FENCE_")


def _without_fences(text: str) -> str:
    return str(seams.STRIP_FENCES.get()(text)) if any(sign in text for sign in _FENCE_SIGNS) else text


def _to_result(operations: Any, offset: int, page: dict[str, Any], body: bytes) -> Any:
    last = offset + page["lineCount"] - 1
    text = _without_fences(body.decode(errors="replace")).removesuffix("\n")
    hint = f"Use offset={last + 1} to continue reading (showing {offset}-{last} of {page['totalLines']} lines)"
    return seams.READ_RESULT.get()(
        content=operations._add_line_numbers(text, offset) if page["lineCount"] else "",
        total_lines=page["totalLines"],
        file_size=page["fileSize"],
        truncated=page["truncated"],
        hint=hint if page["truncated"] else None,
    )


def _read_text(operations: Any, call: ToolCall, path: str, file: str, offset: int, limit: int) -> Any:
    """Hermes's result for a text file, or None for what Hermes should handle itself."""
    if operations._is_image(path) or not local_files.is_utf8(file):
        return None
    offset, limit = seams.PAGINATION.get()(offset, limit)
    # Enough for Hermes to see that a line is too long, and to cut it where it always does.
    line_bytes = (seams.MAX_LINE_LENGTH.get()() + 2) * _MAX_CHARACTER_BYTES
    request = {"path": file, "offset": offset, "limit": limit, "maxLineBytes": line_bytes}
    try:
        reply = sidecar.call("read", {**request, "session": call.session_id, "batched": "since" in call.shared})
    except SidecarError as error:
        if error.code == "not_a_file" and not os.path.isdir(file):
            # Hermes would wait on it until its command timed out.
            return seams.READ_RESULT.get()(error=f"Cannot read '{path}': it is a pipe, socket or device, not a file.")
        return None
    sample = reply.fields["sample"]
    if "\0" in sample or operations._is_likely_binary(path, _without_fences(sample)):
        return None
    return _to_result(operations, offset, reply.fields, reply.body)


def _read_file(operations: Any, path: str, *args: Any, **options: Any) -> Any:
    call = local_files.call_to_serve(operations, ("read_file",), "read")
    if call is not None and path and len(args) == 2:
        file = local_files.guarded_path(call, path)
        if (result := _read_text(operations, call, path, file, *args)) is not None:
            call.lane = "read"
            return result
        # Sessions share Hermes's backend, whose folder may be that of another session.
        if not path.startswith("~") and os.path.realpath(os.path.join(operations.env.cwd, path)) != file:
            path = file
    return seams.READ_FILE.stock(operations, path, *args, **options)


def probe(folder: str) -> None:
    if not _NEEDED:
        return
    with open(os.path.join(folder, "page.txt"), "wb") as file:
        size = file.write("one\ntwo \u8a9e\r\nthree\nfour\n".encode())
    operations = local_files.probe_operations(folder)
    stock = operations.read_file("page.txt", 2, 2)
    stock.content = stock.content.removesuffix("\n4|")
    page = {"lineCount": 2, "totalLines": 4, "truncated": True, "fileSize": size}
    if stock.to_dict() != _to_result(operations, 2, page, "two \u8a9e\r\nthree\n".encode()).to_dict():
        raise SeamError("Hermes's read_file gives a page in a form that Talaria does not know")


def attach(ctx: Any) -> None:
    if _NEEDED:
        seams.READ_FILE.replace(_read_file)
