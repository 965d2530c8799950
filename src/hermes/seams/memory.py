from . import Seam

SCAN = Seam(("tools.memory_tool", "tools.memory_tool_store"), "_scan_memory_content", ("content",))
