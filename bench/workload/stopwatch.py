"""Times the same stretches of Hermes's loop in every contender."""

import time

import model_tools
import run_agent
from hermes_cli import middleware, plugins

# For each model reply with tool calls: the seconds in the whole step, and the spans of its tool bodies.
rounds = []
# Seconds outside tool calls in the code that a plugin can add to: hooks, middleware, building requests and replies.
around_requests = []
_in_tools = False


def _timed(function, record):
    def timed(*args, **options):
        started = time.perf_counter()
        try:
            return function(*args, **options)
        finally:
            record(started, time.perf_counter())

    return timed


def _note_request_work(started, ended):
    if not _in_tools:
        around_requests.append(ended - started)


def install():
    agent = run_agent.AIAgent
    run_tools, run_request = agent._execute_tool_calls, middleware.run_llm_execution_middleware

    def timed_tools(*args, **options):
        global _in_tools
        rounds.append({"spans": []})
        _in_tools = True
        try:
            return _timed(run_tools, lambda start, end: rounds[-1].update(seconds=end - start))(*args, **options)
        finally:
            _in_tools = False

    def timed_request(request, send, **context):
        without_provider = _timed(send, lambda started, ended: around_requests.append(started - ended))
        return _timed(run_request, _note_request_work)(request, without_provider, **context)

    agent._execute_tool_calls = timed_tools
    middleware.run_llm_execution_middleware = timed_request
    run_agent.handle_function_call = _timed(
        model_tools.handle_function_call, lambda *span: rounds[-1]["spans"].append(span)
    )
    plugins.PluginManager.invoke_hook = _timed(plugins.PluginManager.invoke_hook, _note_request_work)
    for name in ("_build_api_kwargs", "_build_assistant_message"):
        setattr(agent, name, _timed(getattr(agent, name), _note_request_work))


def _covered(spans):
    total, reached = 0.0, 0.0
    for started, ended in sorted(spans):
        total += max(0.0, ended - max(started, reached))
        reached = max(reached, ended)
    return total


def take():
    taken = {
        "rounds": [{"stepMs": each["seconds"] * 1000, "bodyMs": _covered(each["spans"]) * 1000} for each in rounds],
        "requestMs": sum(around_requests) * 1000,
    }
    rounds.clear()
    around_requests.clear()
    return taken
