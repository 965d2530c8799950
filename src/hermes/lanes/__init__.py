"""The plugin's lanes. Each module or package here has:

SEAMS     the private names of Hermes that it cannot work without
attach    attach(ctx) replaces seams and registers hooks, once, before the first turn or tool call
probe     optional: runs Hermes's own code on a fixture in the given folder, and raises SeamError on a surprise

A lane is attached even while it is switched off, since profiles differ. It asks `switches.lane_on` in each call.
"""

# In the order of attaching, so a later lane's hooks run later.
NAMES = ("guards", "read", "search", "shell", "write", "parallel", "replay", "slim", "memory", "guidance")
# A lane stays off with the one that it builds on. Writes stand in for commands, so they go with the shell.
BUILDS_ON = {"write": "shell", "slim": "replay", "memory": "replay", "guidance": "replay"}
