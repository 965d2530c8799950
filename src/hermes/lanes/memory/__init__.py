"""Memory beyond Hermes's size limit, kept apart for each person. The guidance lane sends what is recalled."""

from pathlib import Path
from typing import Any

from ...seams import Seam, SeamError
from ...seams import memory as hermes
from .. import replay
from . import system_prompt, tool
from .overflow import Overflow, view_of

SEAMS: tuple[Seam, ...] = (
    hermes.TOOL,
    hermes.APPLY_STAGED,
    hermes.STAGE,
    hermes.SCAN,
    hermes.DELIMITER,
    *hermes.STORE_METHODS,
)


def probe(folder: str) -> None:
    """Hermes must load, check and write in the order that the view relies on, and render blocks as expected."""
    file = Path(folder, "MEMORY.md")
    store = type("ProbedStore", (hermes.STORE.get(),), {"_path_for": staticmethod(lambda _: file)})(40, 40)
    saved: list[tuple[list[str], list[str]]] = []
    overflow = Overflow(True, ["The old gate is green"], lambda add, remove: saved.append((add, remove)))
    first, longer = "The shed is behind the house", "The new gate is blue and has a brass latch"
    file.write_text(first, encoding="utf-8")
    view_of(store, overflow).replace("memory", "old gate", longer)
    if saved != [([longer], overflow.entries)] or file.read_text(encoding="utf-8") != first:
        raise SeamError("Hermes's memory tool no longer writes as expected")
    file.write_text(longer, encoding="utf-8")
    if "drift_backup" not in view_of(store, overflow).replace("memory", "old gate", first):
        raise SeamError("Hermes's memory tool no longer checks for drift as expected")
    for target in ("memory", "user"):
        prompt = f"{hermes.RENDER_BLOCK.get()(store, target, [first])}\n\nMore"
        if [prompt[block.start : block.end] for block in system_prompt.find_blocks(prompt)] != [first]:
            raise SeamError("Hermes no longer puts memory in the system prompt as expected")


def attach(ctx: Any) -> None:
    hermes.TOOL.replace(tool.memory_tool)
    hermes.STAGE.replace(tool.stage_write)
    hermes.APPLY_STAGED.replace(tool.apply_staged)
    replay.system_editors.append(system_prompt.edit)
