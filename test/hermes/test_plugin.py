import json
import os
import signal

import psutil
import pytest
from support.hermes import ROOT
from support.model import call
from support.waiting import is_running, wait_until

LANE_OF = """
calls = []
plugin('lifecycle').around_tool_call.append(lambda call, proceed: (calls.append(call), proceed())[1])
text = tool(name, args)
plugin('lifecycle').around_tool_call.pop()
result = [calls[0].lane, text]
"""


def read_lane(hermes, name="a.txt"):
    """Reads a new file, and gives the lane that served it."""
    (hermes.work / name).write_text(f"text of {name}\n")
    lane, text = hermes.run(LANE_OF, name="read_file", args={"path": name})
    assert f"text of {name}" in text
    return lane


def test_a_turn_runs_with_every_lane_attached(hermes, model):
    (hermes.work / "a.txt").write_text("hello\n")
    model.script([call("read_file", path="a.txt")], "It says hello.")
    assert hermes.turn("Read a.txt")["final_response"] == "It says hello."
    assert "hello" in model.tool_results()[0]
    assert hermes.faults() == {}


def test_one_version_everywhere(hermes):
    version = json.loads((ROOT / "package.json").read_text())["version"]
    assert hermes.run("result = plugin('launch').VERSION") == version
    assert f"version: {version}\n" in (ROOT / "src/hermes/plugin.yaml").read_text()


def test_the_sidecar_holds_no_provider_key_and_ends_with_hermes(start):
    hermes = start(env={"OPENROUTER_API_KEY": "sk-canary"})
    pid = hermes.sidecar_pid()
    assert "sk-canary" not in str(psutil.Process(pid).environ())
    hermes.process.kill()
    wait_until(lambda: not is_running(pid))


def test_a_dead_sidecar_restarts_with_back_off(hermes):
    pids, delays = [], []
    for _ in range(4):
        pids.append(hermes.sidecar_pid())
        os.kill(pids[-1], signal.SIGKILL)
        delays.append(
            hermes.run("""
                import time
                sidecar = plugin('sidecar')
                dead = sidecar._supervisor.connection
                dead._ended.wait()
                while True:
                    try:
                        result = sidecar.connect(60).started_at - dead.ended_at
                        break
                    except plugin('errors').Declined:
                        time.sleep(0.01)
            """)
        )
    assert len(set(pids)) == 4
    assert delays[2] >= 0.5 and delays[3] >= 1
    assert read_lane(hermes) == "read"


def test_a_frozen_sidecar_is_replaced_and_the_read_still_answers(hermes):
    assert read_lane(hermes) == "read"
    frozen = hermes.sidecar_pid()
    os.kill(frozen, signal.SIGSTOP)
    assert read_lane(hermes, "b.txt") != "read"
    assert hermes.sidecar_pid() != frozen
    assert not is_running(frozen)
    assert read_lane(hermes, "c.txt") == "read"


def test_a_forked_hermes_gets_its_own_sidecar(hermes):
    parent = hermes.sidecar_pid()
    child = hermes.run("""
        reader, writer = os.pipe()
        if (pid := os.fork()) == 0:
            os.write(writer, str(plugin('sidecar').connect(60).pid).encode())
            os._exit(0)
        os.waitpid(pid, 0)
        result = int(os.read(reader, 32))
    """)
    assert child != parent
    wait_until(lambda: not is_running(child))
    assert read_lane(hermes) == "read"
    assert hermes.sidecar_pid() == parent


def test_a_reload_of_plugins_keeps_the_sidecar_and_the_hooks(hermes):
    count_hooks = "result = {name: len(hooks) for name, hooks in get_plugin_manager()._hooks.items()}"
    hermes.run("from hermes_cli.plugins import discover_plugins, get_plugin_manager")
    assert read_lane(hermes) == "read"
    before = hermes.sidecar_pid(), hermes.run(count_hooks)
    hermes.run("discover_plugins(force=True)")
    assert (hermes.sidecar_pid(), hermes.run(count_hooks)) == before
    assert read_lane(hermes, "b.txt") == "read"


def test_switches_act_on_the_next_call(hermes):
    for number, (name, value) in enumerate([("TALARIA", "off"), ("TALARIA_READ", "0"), ("TOOLRUSH_FASTLANE", "No")]):
        hermes.run("os.environ[name] = value", name=name, value=value)
        assert read_lane(hermes, f"{number}.txt") != "read"
        hermes.run("del os.environ[name]", name=name)
    assert read_lane(hermes) == "read"
    hermes.home.configure({"talaria": {"read": {"enabled": False}}})
    assert read_lane(hermes, "b.txt") != "read"


def test_turned_off_it_starts_nothing(start):
    hermes = start(env={"TALARIA": "0"})
    assert hermes.tool("terminal", command="echo hi")["output"] == "hi"
    assert psutil.Process(hermes.process.pid).children() == []
    assert hermes.run("result = 'talaria_plugin.attachment' in sys.modules") is False


def other_version(home):
    file = home.path / "plugins/talaria/launch.py"
    file.write_text(file.read_text().replace('VERSION = "', 'VERSION = "9.'))


def no_node(home):
    (home.path / "plugins/talaria/engine.json").write_text(json.dumps({"node": "/gone/node", "root": str(ROOT)}))
    tools = home.user / "bin"
    tools.mkdir()
    for folder in reversed(home.env["PATH"].split(os.pathsep)):
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            if name != "node" and not os.path.lexists(tools / name):
                (tools / name).symlink_to(os.path.join(folder, name))
    home.env["PATH"] = str(tools)


def mistyped_setting(home):
    home.configure({"talaria": {"reed": {}}})


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(other_version, "but the engine is"), (no_node, "Node was not found"), (mistyped_setting, 'mean "read"')],
)
def test_without_a_working_engine_a_turn_takes_the_stock_path(make_home, start, model, spoil, reason):
    home = make_home()
    spoil(home)
    hermes = start(home, env={"DRIVER_NO_WAIT": "1"})
    (hermes.work / "a.txt").write_text("hello\n")
    model.script([call("read_file", path="a.txt"), call("terminal", command="echo once >> log; cat log")], "Done.")
    assert hermes.turn("Go")["final_response"] == "Done."
    read, command = model.tool_results()
    assert "hello" in read and json.loads(command)["output"] == "once"
    assert reason in hermes.run("result = plugin('health').report()")["sidecarFault"]


def test_the_chat_command_arrives_with_hermess_command_table(hermes):
    assert hermes.run("result = 'hermes_cli.commands' in sys.modules") is False
    hermes.run("import hermes_cli.commands; from hermes_cli.plugins import get_plugin_command_handler as handler_of")
    wait_until(lambda: hermes.run("result = handler_of('talaria') is not None"))
    assert "/talaria memory" in hermes.run("result = handler_of('talaria')('')")
    assert "not one of Talaria's commands" in hermes.run("result = handler_of('talaria')('constructor')")
