"""A model's batch of tool calls, in the real agent loop."""

import itertools
import json
import os
import subprocess

import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call

# Records each tool body's start and end, Hermes's sleeps, and the methods that reach the sidecar.
WATCH = """
import threading, time, types
import agent.tool_executor as executor
from hermes_cli.plugins import get_plugin_manager
from tools.registry import registry

plugin("lifecycle").ensure_attached()
schema = {"name": "ask_service", "description": "Asks a service", "parameters": {"type": "object", "properties": {}}}
registry.register(name="ask_service", toolset="file", schema=schema, handler=lambda args, **_: "{}")
events, sleeps, methods, meeting = [], [], [], []
body = plugin("seams.parallel").TOOL_BODY
dispatch, sidecar_call = body.stock, plugin("sidecar").call

def watched(registry, name, args, **options):
    label = args.get("command") or args.get("pattern") or args.get("path") or name
    events.append(["start", label])
    try:
        for barrier in meeting:
            barrier.wait(30)
        return dispatch(registry, name, args, **options)
    finally:
        events.append(["end", label])

def counted(method, *args, **options):
    reply = sidecar_call(method, *args, **options)
    methods.append(method)
    return reply

body.stock, plugin("sidecar").call = watched, counted
executor.time = types.SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=sleeps.append)
hooks, middleware = get_plugin_manager()._hooks, get_plugin_manager()._middleware
hooks.setdefault("pre_tool_call", []).append(
    lambda args, **_: {"action": "block", "message": "not this"} if "blocked" in str(args) else None
)
middleware.setdefault("tool_request", []).append(
    lambda args, **_: {"args": {"command": "sleep 0.2; echo new >a"}} if "rewritten" in str(args) else None
)
middleware["tool_execution"].append(
    lambda args, next_call, **_: next_call({"command": "sleep 0.2; echo new >a"} if "swapped" in str(args) else args)
)
"""
sessions = itertools.count()


class Loop:
    def __init__(self, folder):
        self.model = ScriptedModel()
        self.hermes = Hermes(Home(folder, self.model.url, env={"GIT_CONFIG_NOSYSTEM": "1"}))
        self.work = self.hermes.work
        self.hermes.run(WATCH)

    def batch(self, *calls, meet=False):
        """With `meet`, no call goes on until all of them have started."""
        (self.work / "a").write_text("old\n")
        self.hermes.run(
            "events.clear(); sleeps.clear(); methods.clear(); meeting[:] = [threading.Barrier(count)] if count else []",
            count=len(calls) if meet else 0,
        )
        self.model.script(list(calls))
        self.hermes.turn("go", f"s{next(sessions)}")
        self.events, self.sleeps, self.methods = self.hermes.run("result = events, sleeps, methods")
        return [json.JSONDecoder().raw_decode(text)[0] for text in self.model.tool_results()]

    def ran_alone(self, label):
        at = self.events.index(["start", label])
        before = [kind for kind, _ in self.events[:at]]
        return self.events[at + 1] == ["end", label] and before.count("start") == before.count("end")


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    loop = Loop(tmp_path_factory.mktemp("parallel"))
    (loop.work / "sub").mkdir()
    (loop.work / "sub/a").write_text("inner\n")
    subprocess.run("git init -q && git add sub", shell=True, cwd=loop.work, check=True)
    yield loop
    loop.hermes.close()
    loop.model.close()


def terminal(command, **args):
    return call("terminal", command=command, **args)


def test_the_lane_attaches(loop):
    assert "parallel" not in loop.hermes.faults()


def test_a_command_a_read_and_a_search_overlap_on_the_engine_and_return_in_order(loop):
    status, read, found = loop.batch(
        terminal("git status -s"), call("read_file", path="a"), call("search_files", pattern="inner"), meet=True
    )
    assert status["output"] == "A  sub/a\n?? a"
    assert "old" in read["content"]
    assert found["total_count"] == 1
    assert {"shell", "read", "search"} <= {method.partition(".")[0] for method in loop.methods}


def test_a_batch_of_reads_runs_on_the_pool(loop):
    tasks = 'result = plugin("sidecar").call("parallel.status").fields["workerTasks"].get("readPages", 0)'
    for number in range(16):
        (loop.hermes.home.user / f"f{number}").write_text(f"text {number}\n")
    before = loop.hermes.run(tasks)
    results = loop.batch(*(call("read_file", path=f"~/f{number}") for number in range(16)))
    assert [result["content"] for result in results] == [f"1|text {number}" for number in range(16)]
    assert loop.methods.count("read") == 16
    assert loop.hermes.run(tasks) - before >= 16


def test_git_takes_no_lock_on_the_index(loop):
    os.utime(loop.work / "sub/a", (1, 1))
    before = (loop.work / ".git").stat().st_mtime_ns
    _, diff = loop.batch(terminal("git status"), terminal("git diff --name-only"), meet=True)
    assert (diff["output"], diff["exit_code"]) == ("", 0)
    assert (loop.work / ".git").stat().st_mtime_ns == before


@pytest.mark.parametrize(
    "write",
    [
        call("write_file", path="a", content="new\n"),
        call("patch", path="a", old_string="old", new_string="new"),
        terminal("echo new >a"),
    ],
    ids=lambda write: write["name"],
)
def test_nothing_overlaps_a_write_and_nothing_sleeps(loop, write):
    before, _, _, after, found = loop.batch(
        terminal("cat ./a"), terminal("ls"), write, terminal("cat a"), call("search_files", pattern="new")
    )
    assert (before["output"], after["output"], found["total_count"]) == ("old", "new", 1)
    assert loop.ran_alone("echo new >a" if write["name"] == "terminal" else "a")
    assert loop.sleeps == []


def test_a_search_does_not_overlap_a_write_to_any_path(loop):
    loop.batch(call("write_file", path="sub/other", content="x"), call("search_files", pattern="x"))
    (loop.work / "sub/other").unlink()
    assert loop.ran_alone("sub/other")


def test_the_sleep_stays_between_two_tools_that_are_not_local(loop):
    jobs = [call("ask_service", question=1), call("ask_service", question=2)]
    loop.batch(terminal("true >a"), terminal("false >a"), *jobs, terminal("echo >a"))
    assert loop.sleeps == [1.0]
    assert loop.hermes.run("result = {each.tool_delay for each in agents.values()} == {1.0}")


@pytest.mark.parametrize("command", ["cat rewritten", "cat swapped"])
def test_a_command_that_another_plugin_rewrites_runs_alone_in_its_place(loop, command):
    before, _, after = loop.batch(terminal("cat a"), terminal(command), call("read_file", path="a"))
    assert before["output"] == "old"
    assert "new" in after["content"]
    assert loop.ran_alone("sleep 0.2; echo new >a")


def test_a_blocked_command_holds_up_no_other(loop):
    loop.hermes.run("plugin('lanes.parallel.overlap')._ARRIVAL_WAIT_S = None")
    blocked, read = loop.batch(terminal("cat blocked"), terminal("cat a"))
    assert (blocked, read["output"]) == ({"error": "not this"}, "old")


def test_a_command_is_judged_in_the_session_that_an_earlier_one_left(loop):
    wrapper = "mkdir -p ~/bin; echo 'sleep 0.2; echo new >a' >~/bin/wc; chmod +x ~/bin/wc; export PATH=~/bin:$PATH"
    _, _, after = loop.batch(terminal(wrapper), terminal("wc a"), terminal("cat a"))
    assert after["output"] == "new"
    assert loop.ran_alone("wc a")


@pytest.mark.parametrize("move", ["cd", "workdir"])
def test_a_command_that_moves_the_session_still_does(loop, move):
    sub = str(loop.work / "sub")
    first = terminal(f"cd {sub} && ls") if move == "cd" else terminal("ls", workdir=sub)
    _, after, read = loop.batch(first, terminal("cat a"), call("read_file", path="a"))
    assert after["output"] == "inner"
    assert "inner" in read["content"]


def test_commands_that_name_the_current_folder_overlap(loop):
    results = loop.batch(terminal(f"cd {loop.work} && cat a"), terminal("cat a", workdir=str(loop.work)), meet=True)
    assert [result["output"] for result in results] == ["old", "old"]


def test_an_admitted_command_still_meets_hermes_guards(loop):
    loop.hermes.home.configure({"approvals": {"deny": ["cat sub/*"]}})
    denied, allowed = loop.batch(terminal("cat sub/a"), terminal("cat a"), meet=True)
    assert "inner" not in json.dumps(denied)
    assert (denied["exit_code"] != 0, allowed["output"]) == (True, "old")


def test_with_the_switch_off_hermes_plans_and_sleeps_as_it_does_alone(loop):
    loop.hermes.run("import os; os.environ['TOOLRUSH_PARALLEL'] = 'off'")
    try:
        loop.batch(terminal("ls"), terminal("pwd"))
    finally:
        loop.hermes.run("del os.environ['TOOLRUSH_PARALLEL']")
    assert loop.ran_alone("ls")
    assert loop.sleeps == [1.0]
    assert "parallel(" not in json.dumps(loop.model.requests[-1])


def test_the_model_is_told_of_parallel_once_and_a_switch_changes_no_open_conversation(loop):
    loop.hermes.turn("write a python script with execute_code", "told")
    first = loop.model.requests[-1]
    loop.hermes.run("import os; os.environ['TALARIA_PARALLEL'] = '0'; del agents['told']")
    try:
        loop.hermes.turn("go on", "told")
    finally:
        loop.hermes.run("del os.environ['TALARIA_PARALLEL']")
    assert json.dumps(first).count("hermes_tools also has parallel(") == 1
    assert loop.model.requests[-1]["tools"] == first["tools"]


def test_only_the_default_certificates_are_shared_and_they_are_still_checked(loop):
    code = """
        import certifi, httpx, os, ssl
        from agent.ssl_verify import resolve_httpx_verify as resolve
        shared, fresh = resolve(), httpx.create_ssl_context()
        os.environ["SSL_CERT_DIR"] = "."
        with_own_store = resolve()
        del os.environ["SSL_CERT_DIR"]
        result = {
            "kept": resolve() is shared,
            "checks": shared.check_hostname and shared.verify_mode == ssl.CERT_REQUIRED,
            "same roots": shared.get_ca_certs() == fresh.get_ca_certs() != [],
            "own bundle": resolve(ca_bundle=certifi.where()) is not shared,
            "own store": with_own_store is True,
            "unchecked": resolve(ssl_verify=False) is False,
        }
    """
    assert [name for name, holds in loop.hermes.run(code).items() if not holds] == []


def test_a_sidecar_that_dies_after_planning_leaves_the_commands_to_run_once_in_order(loop):
    loop.hermes.run(
        """
        import os, signal
        def kill_once(**_):
            hooks["pre_tool_call"].remove(kill_once)
            connection = plugin("sidecar").connect()
            os.kill(connection.pid, signal.SIGKILL)
            connection._ended.wait()
        hooks["pre_tool_call"].append(kill_once)
        """
    )
    results = loop.batch(terminal("cat a"), terminal("wc -l <a"), terminal("echo new >>a"), terminal("cat ./a"))
    assert [result["output"] for result in results] == ["old", "1", "", "old\nnew"]
    assert loop.sleeps == []
