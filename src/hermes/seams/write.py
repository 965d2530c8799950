from . import Seam

EXEC = Seam("tools.file_operations", "ShellFileOperations._exec", ("command", "cwd", "timeout", "stdin_data"))
ATOMIC_WRITE = Seam("tools.file_operations", "ShellFileOperations._atomic_write", ("path", "content"))
EXECUTE_RESULT = Seam(("tools.file_operations_common", "tools.file_operations"), "ExecuteResult")
