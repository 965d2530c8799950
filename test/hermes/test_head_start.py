import json
import subprocess

import pytest
from support.model import call
from support.waiting import wait_until

NOTE_END = """
head_start = plugin("lanes.head_start")
run_steps = head_start._run_steps
def noting(*args):
    run_steps(*args)
    open(done_file, "w").close()
head_start._run_steps = noting
"""
STATE = """
from tools import terminal_tool
plugin("sidecar").call("settled")
folders = plugin("sidecar").call("search.status").fields["folders"]
result = [folder["state"] for folder in folders], len(terminal_tool._active_environments)
"""


def started(start, make_home, *, repository=True, **options):
    home = make_home(**options)
    (home.work / "a.txt").write_text("needle\n")
    if repository:
        subprocess.run(["git", "init", "-q", home.work], check=True)
    hermes = start(home)
    hermes.sidecar_pid()
    assert hermes.faults() == {}
    hermes.run(NOTE_END, done_file=str(home.path / "done"))
    return hermes


def after_head_start(hermes, reply):
    def think(_request):
        wait_until((hermes.home.path / "done").exists)
        return reply

    return think


def test_a_repository_is_indexed_and_its_shell_started_while_the_model_thinks(start, make_home, model):
    hermes = started(start, make_home)
    model.script(after_head_start(hermes, "Hello."))
    hermes.turn("Hi")
    assert hermes.run(STATE) == [["ready"], 1]

    (hermes.work / "a.txt").write_text("thread\n")
    model.script([call("search_files", pattern="thread")], "Found.")
    hermes.turn("Find it")
    assert json.loads(model.tool_results()[-1])["total_count"] == 1
    assert hermes.run('result = plugin("sidecar").call("search.status").fields["folders"][0]["searches"]') == 1


def test_the_first_command_still_gets_the_logins_functions_and_its_own_folder(start, make_home, model):
    hermes = started(start, make_home)
    with open(hermes.home.user / ".profile", "a") as profile:
        profile.write("greet() { echo from login; }\n")
    model.script(after_head_start(hermes, [call("terminal", command="greet; pwd -P")]), "Done.")
    hermes.turn("Go")
    assert json.loads(model.tool_results()[0])["output"] == f"from login\n{hermes.work.resolve()}"


@pytest.mark.parametrize(
    ("options", "agent"),
    [
        pytest.param({"repository": False}, {}, id="no repository"),
        pytest.param({}, {"enabled_toolsets": ["todo"]}, id="no such tools"),
        pytest.param({"env": {"TALARIA_INDEX": "0", "TALARIA_SHELL": "0"}}, {}, id="lanes off"),
    ],
)
def test_nothing_starts_where_it_would_be_of_no_use(start, make_home, model, options, agent):
    hermes = started(start, make_home, **options)
    model.script(after_head_start(hermes, "Hello."))
    hermes.turn("Hi", **agent)
    assert hermes.run(STATE) == [[], 0]


def test_a_home_folder_in_git_is_no_project(hermes):
    (hermes.home.user / ".git").mkdir()
    (hermes.home.user / "code/app/.git").mkdir(parents=True)
    folders = [str(hermes.home.user.resolve() / name) for name in (".", "code", "code/app", "code/app/src")]
    code = "import pathlib; result = [plugin('lanes.head_start')._is_in_repository(pathlib.Path(f)) for f in folders]"
    assert hermes.run(code, folders=folders) == [False, False, True, True]
