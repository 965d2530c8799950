"""Where Hermes plans a model's batch of tool calls, and where it serves an execute_code script."""

from typing import Any

from . import Seam

_CODE_TOOL = "tools.code_execution_tool"

RUN_BATCH = Seam(
    "run_agent", "AIAgent._execute_tool_calls", ("assistant_message", "messages", "effective_task_id", "api_call_count")
)
PLAN_BATCH = Seam("agent.tool_dispatch_helpers", "_plan_tool_batch_segments", ("tool_calls",), ("execution_cwd",))
# Before 0.19 there is no planner, and a batch overlaps as a whole or not at all.
OVERLAPS_WHOLE = Seam("run_agent", "_should_parallelize_tool_batch", ("tool_calls",))
TOOL_BODY = Seam("tools.registry", "ToolRegistry.dispatch")
TERMINAL_CONFIG = Seam("tools.terminal_tool", "_get_env_config")

SCRIPT_MODULE = Seam(_CODE_TOOL, "generate_hermes_tools_module", ("enabled_tools", "transport"))
SERVE_SCRIPT = Seam(
    ("tools.code_execution_rpc", _CODE_TOOL),
    "_rpc_server_loop",
    (
        "server_sock",
        "task_id",
        "tool_call_log",
        "tool_call_counter",
        "max_tool_calls",
        "allowed_tools",
        "stop_event",
        "rpc_token",
    ),
    ("dispatch", "session_id", "turn_id", "conversation_id"),
)
DISPATCH = Seam("model_tools", "handle_function_call")
WITH_CONTEXT = Seam("tools.thread_context", "propagate_context_to_thread", ("target",))

RESOLVE_TRUST = Seam("agent.ssl_verify", "resolve_httpx_verify")
# Newer releases keep their TLS contexts themselves.
SHARES_TRUST = Seam("agent.ssl_verify", "_shared_context")

PLANNER = PLAN_BATCH if PLAN_BATCH.exists() else OVERLAPS_WHOLE
REQUIRED = (RUN_BATCH, PLANNER, TOOL_BODY, TERMINAL_CONFIG, SCRIPT_MODULE, SERVE_SCRIPT, DISPATCH, WITH_CONTEXT)

# The function in a script's `hermes_tools` module that sends one request.
SCRIPT_SEND = "_call"


def backend_is_local() -> bool:
    return bool(TERMINAL_CONFIG.get()()["env_type"] == "local")


def pause_s(agent: Any) -> float:
    """How long Hermes sleeps after a call that another follows. Newer releases do not."""
    return float(getattr(agent, "tool_delay", 0))


def set_pause_s(agent: Any, seconds: float) -> None:
    agent.tool_delay = seconds
