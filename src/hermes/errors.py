"""The three ways in which a call to the sidecar fails."""


class SidecarError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Declined(SidecarError):
    """The call never started, so Hermes's own path may run it."""


class Lost(SidecarError):
    """The call may have started. Only one that changes nothing may be run again."""


class Failed(SidecarError):
    """The engine ran the call, and it failed."""


_NEVER_STARTED = frozenset({"declined", "lane_off", "invalid_settings", "busy", "closed"})


def from_failure(code: str, message: str) -> SidecarError:
    if code in _NEVER_STARTED:
        return Declined(code, message)
    return Lost(code, message) if code == "lost" else Failed(code, message)
