"""The tool call that the current thread is serving."""

from contextvars import ContextVar
from typing import Any


class ToolCall:
    __slots__ = ("args", "lane", "parent", "session_id", "shared", "task_id", "tool", "tool_call_id", "turn_id")

    def __init__(self, tool: str, args: dict[str, Any], ids: dict[str, Any], parent: "ToolCall | None") -> None:
        self.tool = tool
        self.args = args
        self.parent = parent
        # Calls from an execute_code script carry no session of their own.
        self.session_id: str = ids.get("session_id") or (parent.session_id if parent else "")
        self.turn_id: str = ids.get("turn_id") or (parent.turn_id if parent else "")
        self.task_id: str = ids.get("task_id") or ""
        self.tool_call_id: str = ids.get("tool_call_id") or ""
        # A lane that serves the call puts its name here, for the trace.
        self.lane = "stock"
        # Work that may be reused until this call ends, and no longer.
        self.shared: dict[Any, Any] = {}


current: ContextVar[ToolCall | None] = ContextVar("talaria_tool_call", default=None)
