"""For the tests that run many conversations at once."""

import contextlib
import json
import os
import re
import traceback

import psutil

from .model import ScriptedModel
from .providers import prefix_of
from .waiting import is_running

# Hermes's background review would send requests of its own.
NO_REVIEWS = {"memory": {"nudge_interval": 0}, "skills": {"creation_nudge_interval": 0}}


def setting(name, default):
    return int(os.environ.get(f"TALARIA_TEST_{name}") or default)


def direct_message(user):
    return {"platform": "telegram", "user_id": user, "chat_id": user, "chat_type": "dm", "tool_delay": 0}


def parsed(result):
    """Hermes may add a note after a tool's JSON."""
    return json.JSONDecoder().raw_decode(result)[0]


def processes_of(home):
    """Every process that was started from this home, whoever its parent is by now."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("HOME") == str(home.user) and is_running(process.pid):
                found.append(process)
    return found


class CrowdModel(ScriptedModel):
    """Plays `play(session, request)` for each turn, whose prompt starts with "(session)".

    That is a generator, which yields a list of calls and gets their results. `faults` holds what it raised, and each
    request that did not start with the one before it.
    """

    def __init__(self, play):
        super().__init__()
        self.faults = []
        self._play = play
        self._turns = {}
        self._prefixes = {}

    def answer(self, path, request):
        self.requests.clear()
        self.raw_requests.clear()
        self.script(self._reply)
        return super().answer(path, request)

    def _reply(self, request):
        messages = request["messages"]
        session = re.search(r"\((\S+)\)", messages[1]["content"])[1]
        # Hermes itself drops a tool result's name when it reloads a conversation.
        for message in messages:
            message.pop("name", None)
        before, prefix = self._prefixes.get(session, []), prefix_of(request)
        self._prefixes[session] = prefix
        if prefix[: len(before)] != before:
            changed = next((pair for pair in zip(before, prefix, strict=False) if pair[0] != pair[1]), None)
            self.faults.append(f"The prefix of {session} changed: {changed!s:.2000}")
        try:
            if messages[-1]["role"] == "user":
                self._turns[session] = self._play(session, request)
                return next(self._turns[session])
            asked = next(message for message in reversed(messages) if message["role"] == "assistant")
            return self._turns[session].send([parsed(one["content"]) for one in messages[-len(asked["tool_calls"]) :]])
        except StopIteration:
            pass
        except Exception:
            self.faults.append(traceback.format_exc())
        return "done"
