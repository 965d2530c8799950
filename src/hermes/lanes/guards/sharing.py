"""Answers that may be reused within one tool call."""

import time
from collections.abc import Callable
from typing import Any

from ... import tool_call

# A call can wait long, for a lock or for the user. What it knew of the disk before that is asked again.
_FRESH_FOR_S = 0.05

# The key that marks a call whose lane is on.
SERVED = object()


class Answers(dict[Any, Any]):
    stale_at = 0.0


def in_served_call() -> bool:
    call = tool_call.current.get()
    return call is not None and SERVED in call.shared


def fresh_answers() -> Answers | None:
    """What the running call has found out in the last moments, or None where nothing may be shared."""
    call = tool_call.current.get()
    answers: Answers | None = None if call is None else call.shared.get(Answers)
    if answers is not None and (now := time.monotonic()) > answers.stale_at:
        answers.clear()
        answers.stale_at = now + _FRESH_FOR_S
    return answers


def shared(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, run once for the same arguments. An exception is never kept."""

    def share(*args: Any, **options: Any) -> Any:
        answers = fresh_answers()
        if answers is None:
            return function(*args, **options)
        key = (function, args, *options.items())
        try:
            answer = answers.get(key, answers)
        except TypeError:
            return function(*args, **options)
        if answer is answers:
            answer = answers[key] = function(*args, **options)
        return answer

    return share
