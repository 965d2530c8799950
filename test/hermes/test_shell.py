"""The terminal tool on the warm shell: whose state a command meets, and the guards above it."""

import contextlib
import json

import psutil
import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call
from support.waiting import is_running, wait_until

KEYS = {"OPENAI_API_KEY": "canary-openai", "ANTHROPIC_API_KEY": "canary-anthropic", "AUXILIARY_X_API_KEY": "canary-aux"}
COUNT_SPAWNS = """
import sys
spawns = []
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and "bash" in str(args[0]) and spawns.append(args[1]))
"""


@pytest.fixture(scope="module")
def model():
    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture(scope="module")
def hermes(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("shell")
    (folder / "tmp").mkdir()
    config = {"approvals": {"mode": "manual", "deny": ["*forbidden*"]}}
    hermes = Hermes(Home(folder, model.url, config=config, env={**KEYS, "TMPDIR": str(folder / "tmp")}))
    hermes.tool("terminal", command="mkdir a b; echo in-a >a/note; echo in-b >b/note")
    hermes.run(COUNT_SPAWNS)
    yield hermes
    hermes.close()


@pytest.fixture
def output(hermes, request):
    """Runs a command in a session of this test's own."""
    return lambda command, session="", **args: hermes.tool(
        "terminal", request.node.name + session, command=command, **args
    )["output"]


def test_commands_start_no_bash_in_hermes(hermes, output):
    hermes.run("spawns.clear()")
    assert output("cat <<E 2>&1\nheredoc\nE\necho line") == "heredoc\nline"
    assert "error" not in hermes.tool("write_file", path="written.txt", content="text\n")
    assert (hermes.work / "written.txt").read_text() == "text\n"
    assert hermes.run("result = spawns") == []


def test_sessions_share_neither_cwd_nor_exports(hermes, output, request):
    other = request.node.name + "B"
    hermes.run(
        "from tools.terminal_tool import register_task_env_overrides as register; register(task, {'cwd': cwd})",
        task=other,
        cwd=str(hermes.work / "b"),
    )
    output("cd a; export ODDNAME=canary123")
    assert output("echo [$ODDNAME]; exit", "B") == "[]"
    assert output("pwd", "B") == str(hermes.work / "b")
    assert "in-b" in hermes.tool("read_file", other, path="note")["content"]
    assert "in-b" in hermes.raw_tool("search_files", other, pattern="in-")
    assert output("pwd; echo $ODDNAME") == f"{hermes.work / 'a'}\ncanary123"
    assert output("pwd", "C") == str(hermes.work)
    files = [path for path in hermes.work.parent.rglob("*") if path.is_file()]
    assert [path for path in files if b"canary123" in path.read_bytes()] == []


def test_profiles_share_no_exports(hermes, output, make_home, request):
    other = make_home()
    output("export WHOSE=first")
    result = hermes.run(
        """
        import hermes_constants
        token = hermes_constants.set_hermes_home_override(home)
        try:
            result = tool("terminal", {"command": 'echo "[$WHOSE] $HERMES_HOME"; export WHOSE=second'}, session)
        finally:
            hermes_constants.reset_hermes_home_override(token)
        """,
        home=str(other.path),
        session=request.node.name,
    )
    assert json.loads(result)["output"] == f"[] {other.path}"
    assert output("echo $WHOSE $HERMES_HOME") == f"first {hermes.home.path}"


def test_per_call_variables_are_those_of_each_call(hermes):
    outputs = hermes.run(
        """
        import contextvars
        from gateway.session_context import set_session_vars
        def as_user(name):
            set_session_vars(platform="telegram", user_name=name, session_key="chat")
            command = 'echo "$HERMES_SESSION_USER_NAME"; export HERMES_SESSION_USER_NAME=stale'
            return json.loads(tool("terminal", {"command": command}, "group"))["output"]
        result = [contextvars.copy_context().run(as_user, name) for name in names]
        """,
        names=["one", "two\ntouch marker $(touch marker)", "three"],
    )
    assert outputs == ["one", "two\ntouch marker $(touch marker)", "three"]
    assert not (hermes.work / "marker").exists()


def test_a_subagent_uses_its_parents_exports(hermes, model):
    hermes.tool("terminal", "parent", command="export FROM_PARENT=yes")
    model.script([call("terminal", command="echo $FROM_PARENT >seen; export FROM_CHILD=too")])
    hermes.run(
        """
        from tools.delegate_tool import delegate_task
        delegate_task(goal="Look at a variable", parent_agent=agent("parent"))
        """
    )
    assert hermes.tool("terminal", "parent", command="cat seen; echo $FROM_CHILD")["output"] == "yes\ntoo"


def test_exports_follow_a_conversation_into_its_compacted_session(hermes):
    hermes.tool("terminal", "long", command="export EARLY=yes")
    hermes.run(
        """
        from hermes_state import SessionDB
        SessionDB().create_session(session_id="long", source="cli")
        SessionDB().create_session(session_id="compacted", source="cli", parent_session_id="long")
        """
    )
    assert hermes.tool("terminal", "compacted", command="echo $EARLY")["output"] == "yes"


@pytest.mark.parametrize("pty", [False, True])
def test_background_processes_get_the_cwd_and_exports(hermes, output, request, pty):
    output("cd a; export PATH=/first:$PATH VIRTUAL_ENV=/venv QUOTED=$'it\\'s\\ncanary456'; unset LANG")
    command = f'echo "${{PATH%%:*}} $VIRTUAL_ENV $QUOTED [$LANG$__talaria_exports]" >draft; mv draft seen-{pty}'
    started = hermes.tool("terminal", request.node.name, command=command, background=True, pty=pty)
    seen = hermes.work / "a" / f"seen-{pty}"
    wait_until(seen.exists)
    assert seen.read_text() == "/first /venv it's\ncanary456 []\n"
    assert (
        hermes.tool("process", request.node.name, action="poll", session_id=started["session_id"])["command"] == command
    )
    assert "canary456" not in (hermes.home.path / "processes.json").read_text()


def test_no_provider_key_reaches_a_command(hermes, output):
    output("env >seen")
    assert "canary-" not in (hermes.work / "seen").read_text()
    assert "HERMES_HOME=" in (hermes.work / "seen").read_text()
    sidecar = psutil.Process(hermes.sidecar_pid())
    for process in (sidecar, *sidecar.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            assert not KEYS.keys() & process.environ().keys()


def test_a_dangerous_command_waits_for_approval(hermes):
    (hermes.work / "precious").mkdir()
    attempt = """
        from tools.terminal_tool import set_approval_callback
        asked = []
        set_approval_callback(lambda command, *_, **__: asked.append(command) or answer)
        os.environ["HERMES_INTERACTIVE"] = "1"
        try:
            result = json.loads(tool("terminal", {"command": "rm -rf precious"})), asked
        finally:
            del os.environ["HERMES_INTERACTIVE"]
            set_approval_callback(None)
    """
    result, asked = hermes.run(attempt, answer="deny")
    assert (result["status"], asked, (hermes.work / "precious").exists()) == ("blocked", ["rm -rf precious"], True)
    result, asked = hermes.run(attempt, answer="once")
    assert (result["exit_code"], asked, (hermes.work / "precious").exists()) == (0, ["rm -rf precious"], False)
    assert "approved by the user" in result["approval"]


def test_deny_rules_and_redaction_apply(hermes, output):
    assert hermes.tool("terminal", command="touch forbidden")["status"] == "blocked"
    assert not (hermes.work / "forbidden").exists()
    assert "abcdefghijklmnop" not in output("echo sk-proj-abcdefghijklmnopqrstuvwxyz0123456789")


def test_internal_commands_get_their_output_whole_or_an_error(hermes):
    text = "".join(f"line {number} 語🙂\n" for number in range(1_000_000))
    (hermes.work / "large.txt").write_text(text)
    assert len(text.encode()) > 19_000_000
    edit = (str(hermes.work / "large.txt"), "line 500000 ", "changed ")
    execute = "from tools.file_tools import _get_file_ops; result = _get_file_ops('s1').env.execute(command)"
    assert hermes.run(execute, command=f"cat {hermes.work}/large.txt") == {"output": text, "returncode": 0}
    hermes.run("from tools.file_tools import _get_file_ops; _get_file_ops('s1').patch_replace(*args)", args=edit)
    assert (hermes.work / "large.txt").read_text() == text.replace(*edit[1:])
    too_much = hermes.run(execute, command="head -c 300000000 /dev/zero")
    assert too_much["returncode"] != 0
    assert "too much to hold" in too_much["output"]


def test_an_interrupt_kills_the_command(hermes, output):
    result = hermes.run(
        """
        import threading, time
        from tools.interrupt import set_interrupt
        def interrupt(thread):
            while not os.path.exists("pid"):
                time.sleep(0.01)
            set_interrupt(True, thread)
        threading.Thread(target=interrupt, args=(threading.get_ident(),)).start()
        result = json.loads(tool("terminal", {"command": "echo part; sh -c 'echo $$ >p; mv p pid; exec sleep 300'"}))
        set_interrupt(False)
        """
    )
    assert (result["output"], result["exit_code"]) == ("part\n\n[Command interrupted]", 130)
    assert not is_running(int((hermes.work / "pid").read_text()))


def test_a_path_without_the_basic_programs_is_not_kept(output):
    output("export PATH=/nowhere")
    assert output("cat a/note") == "in-a"


def test_environments_that_others_make_keep_their_own_state(hermes):
    outputs = hermes.run(
        """
        from tools.environments.local import LocalEnvironment
        class Sandbox(LocalEnvironment):
            def _run_bash(self, script, **options):
                return super()._run_bash("echo sandboxed; " + script, **options)
        first, second = LocalEnvironment(cwd="a"), LocalEnvironment(cwd="b", env={"GIVEN": "yes"})
        first.execute("export OWN=1")
        result = [one.execute("cat note; echo $OWN$GIVEN")["output"] for one in (first, second, Sandbox(cwd="a"))]
        """
    )
    assert outputs == ["in-a\n1\n", "in-b\nyes\n", "sandboxed\nin-a\n\n"]


def test_a_patch_that_confines_commands_stays_in_force(hermes):
    outputs = hermes.run(
        """
        import subprocess
        from tools.environments.local import LocalEnvironment
        def confined(self, script, **_):
            return subprocess.Popen(["env", "CONFINED=yes", "bash", "-c", script], stdout=subprocess.PIPE)
        earlier, stock_launcher = LocalEnvironment(), LocalEnvironment._run_bash
        LocalEnvironment._run_bash = confined
        try:
            result = earlier.execute("echo $CONFINED")["output"], LocalEnvironment().execute("echo $PPID")["output"]
        finally:
            LocalEnvironment._run_bash = stock_launcher
        """
    )
    assert outputs == ["yes\n", f"{hermes.process.pid}\n"]


NEWER_HERMES = """
import threading, time, tools.interrupt
from tools.file_tools import _get_file_ops
tools.interrupt.is_thread_yield_requested = lambda _: os.path.exists(flag)
tools.interrupt.consume_yield = lambda _: os.remove(flag)
def handler(process, so_far):
    open(go, "w").close()
    if adopt:
        return {"so_far": so_far, "rest": process.stdout.read(), "status": process.wait(30)}
command = f"echo before; touch {flag}; until [ -e {go} ]; do sleep 0.01; done; seq 30000; exit 3"
result = _get_file_ops("s1").env.execute(command, yield_handler=handler)
"""


@pytest.mark.parametrize("adopt", [True, False])
def test_a_running_command_can_be_handed_to_a_newer_hermes(hermes, tmp_path, output, adopt):
    """The two functions and the handler stand in for those of Hermes's unreleased source."""
    result = hermes.run(NEWER_HERMES, flag=str(tmp_path / "flag"), go=str(tmp_path / "go"), adopt=adopt)
    rest = "".join(f"{number}\n" for number in range(1, 30001))
    adopted, refused = {"so_far": "before\n", "rest": rest, "status": 3}, {"output": f"before\n{rest}", "returncode": 3}
    assert result == (adopted if adopt else refused)
    assert output("echo next") == "next"


def test_the_switch_gives_the_stock_path(hermes, output):
    hermes.run("spawns.clear(); os.environ['TOOLRUSH_PERSIST'] = 'off'")
    try:
        assert output("echo hi") == "hi"
        assert len(hermes.run("result = spawns")) == 1
    finally:
        hermes.run("del os.environ['TOOLRUSH_PERSIST']")
