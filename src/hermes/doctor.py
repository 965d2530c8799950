"""Run by `talaria doctor` in Hermes's Python. It loads the plugin as Hermes does, and prints one line of JSON."""

import importlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

_TEXT = "talaria-smoke"


def _plugin(module: str) -> Any:
    return importlib.import_module(f"talaria_plugin.{module}")


def _smoke(folder: str) -> list[dict[str, Any]]:
    """Makes one real call of each tool, and notes which lane served it."""
    import model_tools

    calls: list[Any] = []

    def note_call(call: Any, proceed: Callable[[], Any]) -> Any:
        calls.append(call)
        return proceed()

    _plugin("lifecycle").around_tool_call.append(note_call)
    path = os.path.join(folder, "smoke.txt")
    steps: tuple[tuple[str, dict[str, str], str], ...] = (
        ("write_file", {"path": path, "content": "first\n"}, "bytes_written"),
        ("patch", {"path": path, "old_string": "first", "new_string": _TEXT}, _TEXT),
        ("read_file", {"path": path}, _TEXT),
        ("search_files", {"pattern": "talaria-s", "path": folder}, _TEXT),
        ("terminal", {"command": "cat smoke.txt", "workdir": folder}, _TEXT),
    )
    results = []
    for tool, args, expected in steps:
        started = time.perf_counter()
        text = model_tools.handle_function_call(tool, args, task_id=_TEXT, session_id=_TEXT)
        elapsed_ms = (time.perf_counter() - started) * 1000
        fault = None if expected in text else f"it gave {text[:300]}"
        results.append({"tool": tool, "ms": elapsed_ms, "lane": calls[-1].lane if calls else "stock", "fault": fault})
    return results


def _examine(smoke: bool) -> dict[str, Any]:
    from hermes_cli import __version__
    from hermes_cli.plugins import discover_plugins, get_plugin_manager

    discover_plugins()
    listed: dict[str, Any] = next((p for p in get_plugin_manager().list_plugins() if p["name"] == "talaria"), {})
    if not listed.get("enabled") or "talaria_plugin.lifecycle" not in sys.modules:
        return {"hermesVersion": __version__, "loadFault": listed.get("error") or "Hermes did not load it in process"}
    found = {"hermesVersion": __version__, **_plugin("health").report(probe_again=True)}
    if smoke:
        with tempfile.TemporaryDirectory(prefix="talaria-smoke-") as folder:
            found["smoke"] = _smoke(os.path.realpath(folder))
    return found


if __name__ == "__main__":
    print("\n" + json.dumps(_examine("--smoke" in sys.argv)))
