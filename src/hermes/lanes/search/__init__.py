"""Serves search_files from the engine, beneath Hermes's guards."""

import contextlib
import functools
import inspect
import json
import os
from collections.abc import Callable
from typing import Any

from ... import lifecycle, switches
from ...errors import SidecarError
from ...seams import Seam, SeamError
from ...seams import search as seams
from ...seams.read import LOCAL_FILES
from ...tool_call import ToolCall
from .. import head_start, local_files
from . import changes, engine, hints

_HINTS = (seams.NO_MATCH_HINT, seams.RUN_RG, seams.EXECUTE_RESULT) if seams.RUN_RG.exists() else ()
_HAS_HINT = seams.NO_MATCH_HINT.exists()
_HAS_PROTECTED_FOLDERS = seams.PROTECTED_FOLDERS.exists()
SEAMS: tuple[Seam, ...] = (*LOCAL_FILES, *seams.ALWAYS, *_HINTS)

_MODES = {"files_only": "files", "count": "count"}
_ORDERS = {"discovery": "path", "modified": "modified"}
# Hermes's own path would only repeat these, or would hang.
_FINAL_ERRORS = frozenset({"invalid_pattern", "not_a_file", "cancelled"})
_MAX_LINE_CHARS = 500
_LONG_LINE_MARK = " [... omitted end of long line]"
_TRAILING_HINT = "\n\n[Hint: "


def _to_args(given: dict[str, Any], path: str) -> dict[str, Any]:
    pattern = given["pattern"]
    offset, limit = seams.PAGINATION.get()(given["offset"], given["limit"])
    page = {"path": path, "offset": offset, "limit": limit}
    if given["target"] == "files":
        name = pattern.rpartition("/")[2]
        order = _ORDERS.get(given.get("order", "modified"), "unknown")
        return {**page, "mode": "names", "pattern": name if name.startswith("*") else f"*{name}", "order": order}
    mode = _MODES.get(given["output_mode"], "content")
    return {**page, "mode": mode, "pattern": pattern, "glob": given["file_glob"] or "", "context": given["context"]}


def _excerpt(text: str) -> str:
    was_cut = len(text) > _MAX_LINE_CHARS and text.endswith(_LONG_LINE_MARK)
    return text[:_MAX_LINE_CHARS] + (_LONG_LINE_MARK if was_cut else "")


def _to_result(page: dict[str, Any]) -> Any:
    match = seams.SEARCH_MATCH.get()
    counts = {file["path"]: file["count"] for file in page.get("counts", ())}
    return seams.SEARCH_RESULT.get()(
        matches=[match(row["path"], row["line"], _excerpt(row["text"])) for row in page["matches"]],
        files=page.get("files", []),
        counts=counts,
        total_count=sum(counts.values()) if counts else page["rowsSoFar"],
        truncated=page["truncated"],
        limit_reason="search_timeout" if page.get("timedOut") else None,
    )


def _serve(operations: Any, call: ToolCall, given: dict[str, Any]) -> Any:
    """Hermes's result, or None for what Hermes should handle itself, such as a path that is not there."""
    pattern = given["pattern"]
    if not isinstance(pattern, str) or seams.SPANS_LINES.get()(pattern):
        return None
    path = operations._expand_path(given["path"])
    if not local_files.is_utf8(path) or (_HAS_PROTECTED_FOLDERS and operations._macos_search_exclusions(path)):
        return None
    try:
        result = _to_result(engine.search(call, _to_args(given, path)))
    except SidecarError as error:
        return seams.SEARCH_RESULT.get()(error=f"Search failed: {error}") if error.code in _FINAL_ERRORS else None
    call.lane = "search"
    if _HAS_HINT and given["target"] != "files" and result.total_count == 0 and not result.truncated:
        # As in Hermes, a hint that fails is left out.
        with contextlib.suppress(Exception):
            result.warning = operations._zero_match_probe(pattern, path, given["file_glob"])
    return result


@functools.cache
def _defaults() -> dict[str, Any]:
    return {name: parameter.default for name, parameter in inspect.signature(seams.SEARCH.stock).parameters.items()}


def _search(operations: Any, *args: Any, **options: Any) -> Any:
    call = local_files.call_to_serve(operations, ("search_files",), "search")
    if call is not None and not args and isinstance(options.get("path"), str):
        result = _serve(operations, call, {**_defaults(), **options})
        if result is not None:
            return result
    return seams.SEARCH.stock(operations, *args, **options)


def _keep_result_json(call: ToolCall, proceed: Callable[[], Any]) -> Any:
    """Hermes 0.19 puts its hint after the JSON, which execute_code then cannot parse. Newer ones use this key."""
    result = proceed()
    if call.tool != "search_files" or not isinstance(result, str):
        return result
    body, found, hint = result.partition(_TRAILING_HINT)
    if not (found and body.endswith("}") and switches.lane_on("search")):
        return result
    return f'{body[:-1]}, "_hint": {json.dumps(hint.removesuffix("]"))}}}'


def probe(folder: str) -> None:
    with open(os.path.join(folder, "notes.txt"), "wb") as file:
        file.write("one\ntwo \u8a9e\n".encode())
    stock = local_files.probe_operations(folder).search(pattern="two", path="notes.txt")
    # Without rg, newer Hermes runs grep on the whole path.
    path = next((match.path for match in stock.matches if match.path.endswith("/notes.txt")), "notes.txt")
    page = {"matches": [{"path": path, "line": 2, "text": "two \u8a9e"}], "rowsSoFar": 1, "truncated": False}
    if stock.to_dict() != _to_result(page).to_dict():
        raise SeamError("Hermes's search gives a match in a form that Talaria does not know")


def attach(ctx: Any) -> None:
    seams.SEARCH.replace(_search)
    if _HINTS:
        seams.RUN_RG.replace(hints.run_rg)
    ctx.register_middleware("llm_execution", changes.around_model_request)
    head_start.add(ctx, "search_files", changes.expect_search)
    lifecycle.around_tool_call.extend((changes.around_tool_call, _keep_result_json))
