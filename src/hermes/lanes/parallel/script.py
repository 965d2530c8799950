"""`parallel()` for execute_code: one request, whose items each take the way of a single call."""

import inspect
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ... import switches
from ...seams import parallel as seams

NAME = "parallel"
MAX_CALLS = 16
TOOLS = ("read_file", "search_files", "web_search", "web_extract")

_SLOW_READ_S = 0.005
_SOURCE = f'''

def {NAME}(calls):
    """Runs 1 to {MAX_CALLS} {{"tool": name, "args": {{...}}}} at once, and returns their results in order."""
    try:
        __import__("json").dumps(calls)
    except (TypeError, ValueError) as error:
        return {{"error": "{NAME}() takes only JSON values: %s" % error}}
    return {seams.SCRIPT_SEND}({NAME!r}, {{"calls": calls}})
'''

# The arguments of the RPC loop that this thread runs. A kernel's calls change context but stay on the thread.
_loop = threading.local()
_decoder = json.JSONDecoder()


def module_source(enabled_tools: list[str], transport: str = "uds") -> str:
    source: str = seams.SCRIPT_MODULE.stock(enabled_tools, transport)
    return source + _SOURCE if transport == "uds" else source


def serve(*args: Any, **options: Any) -> Any:
    """Hermes's loop checks the token and the budget, and now lets the one more name through."""
    bound = inspect.signature(seams.SERVE_SCRIPT.stock).bind(*args, **options)
    bound.arguments["allowed_tools"] = frozenset({*bound.arguments["allowed_tools"], NAME})
    _loop.arguments = bound.arguments
    try:
        return seams.SERVE_SCRIPT.stock(*bound.args, **bound.kwargs)
    finally:
        del _loop.arguments


def _refusal(calls: Any, loop: dict[str, Any]) -> str | None:
    if switch := switches.off_switch("parallel"):
        return f"is turned off by {switch}"
    if not isinstance(calls, list) or not 1 <= len(calls) <= MAX_CALLS:
        return f"takes a list of 1 to {MAX_CALLS} calls"
    enabled = [tool for tool in TOOLS if tool in loop["allowed_tools"]]
    for position, call in enumerate(calls):
        if not (isinstance(call, dict) and call.keys() == {"tool", "args"} and isinstance(call["args"], dict)):
            return f'needs {{"tool": name, "args": {{...}}}} as item {position}'
        if call["tool"] not in enabled:
            return f"cannot run {call['tool']!r}, item {position}. It can run: {', '.join(enabled) or 'nothing here'}"
    left = loop["max_tool_calls"] - loop["tool_call_counter"][0]
    return f"was given {len(calls)} calls, and the script has {left} left" if len(calls) > left else None


def _result_of(run: Callable[[], Any]) -> Any:
    try:
        text = run()
    except Exception as error:
        return {"error": str(error) or type(error).__name__}
    try:
        # Hermes puts a hint after the JSON of a truncated search.
        return _decoder.raw_decode(text)[0] if text.startswith(("{", "[")) else text
    except (AttributeError, ValueError):
        return text


def _waited_s() -> float:
    return time.perf_counter() - time.thread_time()


def _run_all(calls: list[Any], run: Callable[[Any], Any]) -> list[Any]:
    """A small read is mostly Hermes's own Python, which threads only slow down, so reads get them once one is slow."""
    results: dict[int, Any] = {}
    started: dict[int, Future[Any]] = {}
    reads_are_slow = False
    with ThreadPoolExecutor(len(calls), "talaria-parallel") as threads:
        for at, call in sorted(enumerate(calls), key=lambda item: item[1]["tool"] == "read_file"):
            if reads_are_slow or call["tool"] != "read_file":
                started[at] = threads.submit(seams.WITH_CONTEXT.get()(run), call)
                continue
            before_s = _waited_s()
            results[at] = run(call)
            reads_are_slow = _waited_s() - before_s > _SLOW_READ_S
    return [started[at].result() if at in started else results[at] for at in range(len(calls))]


def dispatch(function_name: str, function_args: Any, *args: Any, **options: Any) -> Any:
    if function_name != NAME or not hasattr(_loop, "arguments"):
        return seams.DISPATCH.stock(function_name, function_args, *args, **options)
    loop = _loop.arguments
    calls = function_args.get("calls") if isinstance(function_args, dict) else None
    refusal = _refusal(calls, loop)
    # Hermes adds one for the request itself.
    loop["tool_call_counter"][0] += (0 if refusal else len(calls or ())) - 1
    if refusal or not calls:
        return json.dumps({"error": f"{NAME}() {refusal}"})

    def run(call: Any) -> Any:
        return _result_of(lambda: seams.DISPATCH.stock(call["tool"], call["args"], *args, **options))

    return json.dumps(_run_all(calls, run), default=str)
