"""Newer Hermes explains an empty result by running rg up to three more times. The engine serves those runs."""

import re
import shlex
from typing import Any

from ...errors import SidecarError
from ...seams import search as seams
from .. import local_files
from . import engine

_FLAGS = {
    ("-i",): "ignoreCase",
    ("-F",): "literal",
    ("--hidden", "--no-ignore"): "unrestricted",
}
_SKIPPED_FOLDER = re.compile(r"!(?:\*\*/)?([\w.-]+)/\*\*")


def _to_args(words: list[str]) -> dict[str, Any] | None:
    """The engine's form of `rg FLAGS --count-matches [--glob GLOB]... PATTERN PATH`, or None for any other command."""
    if "--count-matches" not in words[:-2]:
        return None
    split = words.index("--count-matches")
    option = _FLAGS.get(tuple(words[1:split]))
    *pairs, pattern, path = words[split + 1 :]
    globs = pairs[1::2]
    if option is None or pairs[::2] != ["--glob"] * len(globs):
        return None
    args: dict[str, Any] = {"pattern": pattern, "path": path, "mode": "count", "countMatches": True, option: True}
    if globs and not _SKIPPED_FOLDER.fullmatch(globs[0]):
        args["glob"] = globs.pop(0)
    skipped = [found[1] for found in map(_SKIPPED_FOLDER.fullmatch, globs) if found]
    if len(skipped) < len(globs) or any(f"!**/{name}/**" not in globs for name in skipped):
        return None
    return {**args, "skipFolders": sorted(set(skipped))}


def run_rg(operations: Any, words: list[str], fetch_limit: int, *rest: Any, **options: Any) -> Any:
    call = local_files.call_to_serve(operations, ("search_files",), "search")
    if call is not None and call.lane == "search" and (args := _to_args(shlex.split(" ".join(words)))):
        try:
            counts = engine.search(call, {**args, "limit": fetch_limit})["counts"]
        except SidecarError:
            pass
        else:
            output = "".join(f"{file['path']}:{file['count']}\n" for file in counts)
            return seams.EXECUTE_RESULT.get()(stdout=output, exit_code=0 if counts else 1)
    return seams.RUN_RG.stock(operations, words, fetch_limit, *rest, **options)
