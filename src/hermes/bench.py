"""Run by `talaria bench` in Hermes's Python and a scratch home. It times tool calls, and prints one line of JSON."""

import importlib
import json
import sys
import time
from typing import Any

_SIDECAR_WAIT_S = 30


def _refuse_network(event: str, _: Any) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("talaria bench uses no network")


def _time_step(step: dict[str, Any], rounds: int, budget_ms: float) -> dict[str, Any]:
    from model_tools import handle_function_call

    times_ms: list[float] = []
    while len(times_ms) <= rounds and sum(times_ms[1:]) < budget_ms:
        # Within one task, Hermes would answer a repeated read or search with a stub.
        ids = {"task_id": f"{step['call']} {len(times_ms)}", "session_id": "bench"}
        started = time.perf_counter()
        text = handle_function_call(step["tool"], dict(step["args"]), **ids)
        times_ms.append((time.perf_counter() - started) * 1000)
        if fault := json.JSONDecoder().raw_decode(text)[0].get("error"):
            return {"timesMs": [], "fault": fault}
    return {"timesMs": times_ms[1:]}


def _run(request: dict[str, Any]) -> dict[str, Any]:
    sys.addaudithook(_refuse_network)
    from hermes_cli import __version__
    from hermes_cli.plugins import discover_plugins

    discover_plugins()
    if request["withPlugin"]:
        importlib.import_module("talaria_plugin.sidecar").connect(_SIDECAR_WAIT_S)
    steps = [_time_step(step, request["rounds"], request["budgetMs"]) for step in request["steps"]]
    return {"version": __version__, "steps": steps}


if __name__ == "__main__":
    print("\n" + json.dumps(_run(json.loads(sys.argv[1]))))
