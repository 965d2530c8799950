"""The keys under which slimming keeps its decisions in a conversation's journal."""

# {"tools": the fixed list with the bridge, "chars": its size, "toolsets": that of each tool it lists or names}
LIST = "slim:list"
# The schemas that are sent for the provider to load on demand.
DEFERRED = "slim:deferred"
# The names of the tools that the settings keep from the model.
EXCLUDED = "slim:excluded"
# Where there is no fixed list: the exclusions that stood when the conversation began.
WITHHELD = "slim:withheld"
# In a dry run: {"listed", "supplied", "tokens"}, as they would have been.
DRY_RUN = "slim:dry-run"
# The start of the key of each schema that a turn supplies.
SUPPLIED = "tool:"
