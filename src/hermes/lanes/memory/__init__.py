from typing import Any

from ...seams import Seam

SEAMS: tuple[Seam, ...] = ()


def attach(ctx: Any) -> None:
    pass
