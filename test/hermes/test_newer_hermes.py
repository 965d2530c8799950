"""Ways of Hermes's newest source, added to a copy of the installed release. Every lane must stay on, and be right."""

import json

from support.changed_hermes import start_changed, with_code, with_parameter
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


def test_every_lane_serves(make_home, start, model):
    home = make_home(config={"talaria": {"slim": {"deadline_ms": 60_000}, "guidance": {"deadline_ms": 20_000}}})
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
