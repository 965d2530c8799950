"""Settings and request readers for the tests of slimming."""

import json
import re

from .model import call
from .providers import messages_of, tool_names

# A deadline long enough for a loaded machine, and a bar that only the tools named in a prompt clear.
SLIM = {"deadline_ms": 60_000, "profiles": {"default": {"min_score": 1}}}
# Other lanes' blocks and Hermes's own background review would add to the requests under test.
CONFIG = {
    "talaria": {"slim": SLIM, **{lane: {"enabled": False} for lane in ("memory", "rules", "task")}},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
}


def use(tool, **args):
    return call("use_tool", name=tool, arguments=args)


def supplied(request):
    """The tools whose schemas the request's messages supply, in order."""
    blocks = re.findall(r"<tool-schemas>\\n.*?\\n</tool-schemas>", json.dumps(messages_of(request)))
    return [json.loads(line)["name"] for block in blocks for line in json.loads(f'"{block}"').split("\n")[2:-1]]


def in_context(request):
    return {*tool_names(request), *supplied(request)}
