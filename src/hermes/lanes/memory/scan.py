from ...seams.memory import SCAN


def is_hostile(text: str) -> bool:
    """The verdict of Hermes's own scan of memory. It raises where Hermes has no such scan."""
    return SCAN.get()(text) is not None
