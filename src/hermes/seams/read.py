from . import Seam
from .shell import FIND_BASH, LOCAL_ENVIRONMENT

FILE_OPERATIONS = Seam("tools.file_operations", "ShellFileOperations")
RESOLVE_PATH = Seam(("tools.file_tools", "tools.file_tools_paths"), "_resolve_path_for_task")
# What any lane needs in order to work on the files of a local backend.
LOCAL_FILES = (FILE_OPERATIONS, LOCAL_ENVIRONMENT, FIND_BASH, RESOLVE_PATH)

READ_FILE = Seam("tools.file_operations", "ShellFileOperations.read_file", ("path", "offset", "limit"))
READ_RESULT = Seam("tools.file_operations", "ReadResult")
IS_IMAGE = Seam("tools.file_operations", "ShellFileOperations._is_image", ("path",))
IS_BINARY = Seam("tools.file_operations", "ShellFileOperations._is_likely_binary", ("path", "content_sample"))
NUMBER_LINES = Seam("tools.file_operations", "ShellFileOperations._add_line_numbers", ("content", "start_line"))
PAGINATION = Seam("tools.file_operations", "normalize_read_pagination")
STRIP_FENCES = Seam("tools.file_operations", "_strip_terminal_fence_leaks")
MAX_LINE_LENGTH = Seam("tools.tool_output_limits", "get_max_line_length")
PAGES = (READ_FILE, READ_RESULT, IS_IMAGE, IS_BINARY, NUMBER_LINES, PAGINATION, STRIP_FENCES, MAX_LINE_LENGTH)

# From 0.21 on, Hermes reads in its own process.
NATIVE_READ = Seam("tools.file_operations", "ShellFileOperations._read_file_native")
