import time
from typing import Any

from ... import sidecar
from ...seams.shell import IS_INTERRUPTED
from ...tool_call import ToolCall
from .. import local_files
from . import changes


def search(call: ToolCall, args: dict[str, Any]) -> dict[str, Any]:
    """One page from the engine. Relative paths start where Hermes's guards take them to."""
    since = call.shared.setdefault("since", time.perf_counter())
    request = {
        "args": {**args, "cwd": local_files.guarded_path(call, ".")},
        "session": call.session_id,
        "ageMs": (time.perf_counter() - since) * 1000,
        "reportsChanges": changes.are_reported_for(call),
    }
    return dict(sidecar.call("search", request, timeout_s=None, should_stop=IS_INTERRUPTED.get()).fields)
