"""Ways of Hermes's newest source, added to a copy of the installed release. Every lane must stay on, and be right."""

import json

from support.changed_hermes import PATIENT, start_changed, with_code, with_parameter
from support.model import call
from support.providers import resets, tool_names

HOOKS_ON_THREADS = """
    def _off_thread(invoke):
        from concurrent.futures import ThreadPoolExecutor
        from contextvars import copy_context

        def invoke_hook(manager, name, **fields):
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(copy_context().run, invoke, manager, name, **fields).result()
        return invoke_hook
    PluginManager.invoke_hook = _off_thread(PluginManager.invoke_hook)
"""
EXPORTS_IN_WRAPPER = """
    _plain_wrap = BaseEnvironment._wrap_command
    def _wrap_command(self, command, cwd):
        return 'export AI_AGENT="${AI_AGENT:-hermes-agent}" GIT_PAGER=cat\\n' + _plain_wrap(self, command, cwd)
    BaseEnvironment._wrap_command = _wrap_command
"""
# write_file's own `mkdir` is gone, and the atomic write makes the folder.
FOLDERS_IN_WRITE = """
    _plain_write = ShellFileOperations._atomic_write
    _plain_write_file = ShellFileOperations.write_file
    def _write_file(self, *args, **options):
        class WithoutMkdir(ShellFileOperations):
            def _exec(self, command, *args, **options):
                return super()._exec("true" if command.startswith("mkdir ") else command, *args, **options)
        return _plain_write_file(WithoutMkdir(self.env), *args, **options)
    def _atomic_write(self, path, content):
        self._exec(f"command mkdir -p {self._escape_shell_arg(os.path.dirname(path))}")
        return _plain_write(self, path, content)
    ShellFileOperations.write_file, ShellFileOperations._atomic_write = _write_file, _atomic_write
"""
SEARCH_MIXIN = """
    class SearchMixin:
        def _run_rg_bounded(self, words, fetch_limit, timeout, *, merge_stderr=False):
            raise AssertionError("the engine should have run this")

        def _zero_match_probe(self, pattern, path, file_glob):
            return self._run_rg_bounded(["rg", "-i", "--count-matches", pattern, path], 50, 30).stdout

    class ShellFileOperations(SearchMixin, ShellFileOperations):
        def search(self, pattern, path=".", target="content", file_glob=None, limit=50, offset=0,
                   output_mode="content", context=0, order="discovery"):
            whole = os.path.join(self.cwd, path)
            return super().search(pattern, whole, target, file_glob, limit, offset, output_mode, context)

        def _read_file_native(self, path, offset, limit): ...
"""
RPC_MODULE = """
    def _rpc_server_loop(server_sock, task_id, tool_call_log, tool_call_counter, max_tool_calls, allowed_tools,
                         stop_event, rpc_token, dispatch=None, session_id=""):
        from tools.code_execution_tool import serve
        serve(server_sock, task_id, tool_call_log, tool_call_counter, max_tool_calls, allowed_tools,
              stop_event, rpc_token)
"""
RPC_CALLER = """
    serve = _rpc_server_loop
    def _rpc_server_loop(*args):
        from tools import code_execution_rpc
        code_execution_rpc._rpc_server_loop(*args, session_id="s1")
"""
TOOLS_AS_PARAMETER = """
    _plain_build = build_api_kwargs
    def build_api_kwargs(agent, api_messages, tools_for_api=None):
        return {**_plain_build(agent, api_messages), "tools": tools_for_api or agent.tools}
"""


def test_what_has_moved_is_followed(make_home, start, model):
    hermes = start_changed(
        start,
        make_home(config=PATIENT),
        with_code("tools/file_operations.py", SEARCH_MIXIN),
        with_code("tools/code_execution_rpc.py", RPC_MODULE),
        with_code("tools/code_execution_tool.py", RPC_CALLER),
        with_code("agent/chat_completion_helpers.py", TOOLS_AS_PARAMETER),
    )
    assert hermes.faults() == {}
    for name in ("a.txt", "b.txt"):
        (hermes.work / name).write_text("Hello\n")
    assert "./a.txt:1" in hermes.tool("search_files", pattern="hello", path=".")["warning"]
    assert hermes.tool("search_files", pattern="*.txt", target="files", path=".")["files"] == ["./a.txt", "./b.txt"]
    script = "import hermes_tools; print(hermes_tools.parallel([{'tool': 'read_file', 'args': {'path': 'a.txt'}}]))"
    assert "1|Hello" in hermes.tool("execute_code", code=script)["output"]
    hermes.turn("Hello")
    assert "use_tool" in tool_names(model.requests[0])


def test_every_lane_serves(make_home, start, model):
    home = make_home(config=PATIENT)
    hermes = start_changed(
        start,
        home,
        with_code("hermes_cli/plugins.py", HOOKS_ON_THREADS),
        with_code("tools/environments/base.py", EXPORTS_IN_WRAPPER),
        with_code("tools/file_operations.py", FOLDERS_IN_WRITE),
        with_parameter("agent/redact.py", "redact_sensitive_text"),
    )
    model.script(
        [call("write_file", path="new/folder/a.txt", content="hello\n")],
        [call("terminal", command="echo $AI_AGENT"), call("terminal", command="cat new/folder/a.txt")],
        [call("memory", action="add", target="user", content="The canary word is heliotrope")],
        "Done.",
    )
    guest = {"platform": "telegram", "user_id": "202"}
    hermes.turn("Keep my word", **guest)
    assert hermes.faults() == {}
    assert [json.loads(result)["output"] for result in model.tool_results()[1:3]] == ["hermes-agent", "hello"]
    assert "use_tool" in tool_names(model.requests[0])
    hermes.turn("Thanks", **guest)
    assert resets(model.requests) == 0

    for session, caller, recalls in (("again", guest, True), ("other", {**guest, "user_id": "303"}, False)):
        hermes.turn("What is the canary word?", session, **caller)
        assert (b"heliotrope" in model.raw_requests[-1]) == recalls


def test_in_an_isolated_plugin_host_it_refuses_to_load(make_home):
    doctor = make_home().talaria("doctor", "--json", env={"HERMES_PLUGIN_HOST_PROCESS": "1"})
    (fault,) = (check for check in json.loads(doctor.stdout)["checks"] if check["state"] == "fault")
    assert doctor.returncode == 1 and "plugins.isolation" in fault["detail"]
