"""`hermes talaria ...` and `/talaria ...`."""

from typing import Any


def register(ctx: Any) -> None:
    pass
