"""What is known of one running turn."""

import json
import time
import weakref
from typing import Any

from ...caller import Caller
from ...seams import guidance as hermes
from ...tool_call import ToolCall
from ..replay import Turn
from ..replay.messages import text_of

_MAX_CALLS = 2000
_MAX_RESULT_CHARS = 8_000_000
# Past `_MAX_RESULT_CHARS`, a result keeps only this much, which is enough for an error.
_SHORT_RESULT_CHARS = 2000
_MAX_CONTEXT_CHARS = 2_000_000
_MAX_ANSWER_CHARS = 50_000
# The arguments that say what a call worked on. The rest, such as a file's or a memory's text, stay out of the trace.
_TARGETS = ("action", "command", "pattern", "query", "name", "path", "file_path", "url", "urls")


def _targets(args: Any) -> dict[str, list[str]]:
    values = {name: args[name] for name in _TARGETS if name in args} if isinstance(args, dict) else {}
    return {
        name: [
            hermes.redact(text)
            for text in (value[:20] if isinstance(value, list) else [value])
            if isinstance(text, str)
        ]
        for name, value in values.items()
    }


def _parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments)
    except (TypeError, ValueError):
        return arguments


def _without_text(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in item.items() if name != "text"} | {"secret": hermes.holds_secret(item["text"])}
        for item in items
    ]


class TurnRecord:
    def __init__(self, turn: Turn, caller: Caller) -> None:
        self.turn_id = turn.id
        self.caller = caller
        self.agent = weakref.ref(turn.agent)
        # The sidecar's answer at the start of the turn.
        self.guided: dict[str, Any] = {"task": None, "rules": [], "memories": [], "skipped": ["rules and memories"]}
        self._platform = turn.platform or caller["platform"]
        self._system_prompt = turn.system_prompt
        self._clock = time.time()
        self._started_at = time.perf_counter()
        self._noted: list[tuple[ToolCall, float, float, str | None]] = []
        self._result_chars = 0
        self._untraced = 0

    def note(self, call: ToolCall, started_at: float, ended_at: float, result: Any) -> None:
        if len(self._noted) >= _MAX_CALLS:
            self._untraced += 1
            return
        # A result that is no text is an image.
        text = result if result is None or isinstance(result, str) else ""
        if text:
            self._result_chars += len(text)
            text = text if self._result_chars <= _MAX_RESULT_CHARS else text[:_SHORT_RESULT_CHARS]
        self._noted.append((call, started_at, ended_at, text))

    def report(self, end: str) -> tuple[dict[str, Any], bytes]:
        """The fields and the body for the sidecar."""
        earlier, messages = hermes.transcript(self.agent())
        last = messages[-1] if messages else {}
        answer = text_of(last.get("content")) if last.get("role") == "assistant" else ""
        guided = self.guided
        fields = {
            "turn": self.turn_id,
            "caller": self.caller,
            "platform": self._platform,
            "startedAt": round(self._clock * 1000),
            "ms": self._since_start(time.perf_counter()),
            "end": end,
            "task": guided["task"],
            "rules": _without_text(guided["rules"]),
            "memories": _without_text(guided["memories"]),
            "skipped": guided["skipped"],
            "calls": self._calls(messages),
            "untracedCalls": self._untraced,
            "answer": hermes.redact_tokens(answer[:_MAX_ANSWER_CHARS]),
        }
        given = "\n".join(text_of(message.get("content")) for message in earlier if message.get("role") != "assistant")
        recalled = (item["text"] for item in (*guided["rules"], *guided["memories"]))
        context = "\n".join((self._system_prompt, *recalled, given[-_MAX_CONTEXT_CHARS:]))
        return fields, context.encode(errors="replace")

    def _since_start(self, moment: float) -> float:
        return round((moment - self._started_at) * 1000, 3)

    def _calls(self, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        answers = {message.get("tool_call_id"): text_of(message.get("content")) for message in messages}

        def described(call_id: str, tool: str, args: Any, result: str | None, **timing: Any) -> dict[str, Any]:
            spilled = bool(call_id) and "<persisted-output>" in answers.get(call_id, "")[:1000]
            return {"tool": tool, "args": _targets(args), "result": result, "spilled": spilled, **timing}

        calls, ends = [], {}
        for call, started_at, ended_at, result in list(self._noted):
            ends[call.tool_call_id] = self._since_start(ended_at)
            timing: dict[str, Any] = {
                "startMs": self._since_start(started_at),
                "ms": round((ended_at - started_at) * 1000, 3),
            }
            nested = call.parent is not None and call.parent.turn_id == call.turn_id
            calls.append(
                described(call.tool_call_id, call.tool, call.args, result, lane=call.lane, nested=nested, **timing)
            )

        # A call that Hermes blocked, cancelled or answered by itself is only in the transcript.
        at_ms = 0.0
        for asked in (asked for message in messages for asked in message.get("tool_calls") or ()):
            call_id, function = asked.get("id"), asked.get("function") or {}
            at_ms = ends.get(call_id, at_ms)
            if call_id not in ends and not self._untraced:
                args, result = _parsed(function.get("arguments")), answers.get(call_id)
                timing = {"lane": "stock", "nested": False, "startMs": at_ms, "ms": None}
                calls.append(described(call_id, function.get("name") or "", args, result, **timing))
        return sorted(calls, key=lambda call: call["startMs"])
