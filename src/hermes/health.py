"""The state of the sidecar and of each lane in this process, for doctor and the dashboard."""

from typing import Any

from . import attachment, lifecycle, sidecar, switches
from .errors import SidecarError

_LANES = ("read", "search", "index", "shell", "write", "guards", "parallel", "slim", "memory", "rules", "task", "trace")
# The parts of the plugin that a lane needs, where that is not just the one of its name.
_PARTS = {
    "index": ("search",),
    "memory": ("memory", "guidance"),
    "rules": ("guidance",),
    "task": ("guidance",),
    "trace": ("guidance",),
}
# The switches that a lane obeys, where that is not just its own.
_SWITCHES: dict[str, tuple[str | None, ...]] = {"index": ("search", "index"), "write": ("shell",), "guards": (None,)}
_SIDECAR_WAIT_S = 30


def _lane(name: str, sidecar_fault: str | None) -> dict[str, Any]:
    if switch := next(filter(None, map(switches.off_switch, _SWITCHES.get(name, (name,)))), None):
        return {"name": name, "state": "off", "reason": f"turned off by {switch}"}
    fault = next(filter(None, map(attachment.faults.get, _PARTS.get(name, (name,)))), sidecar_fault)
    return {"name": name, "state": "fault" if fault else "on", "reason": fault}


def report(*, probe_again: bool = False) -> dict[str, Any]:
    sidecar_fault = None
    if switches.plugin_on():
        try:
            sidecar.call("settings", start_wait_s=_SIDECAR_WAIT_S)
        except SidecarError as error:
            sidecar_fault = str(error)
        lifecycle.ensure_attached(probe_again=probe_again)
    return {"sidecarFault": sidecar_fault, "lanes": [_lane(name, sidecar_fault) for name in _LANES]}
