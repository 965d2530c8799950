"""The terminal tool while the sidecar, its shells or Hermes die."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.hermes import Hermes, Home
from support.waiting import is_running, wait_until

SLOW = "echo once >>runs; sh -c 'echo $$ >draft; mv draft pid; exec sleep 300'"
START_JOB = """
from tools.file_tools import _get_file_ops
result = int(_get_file_ops("s1").env.execute("sleep 300 & echo $!")["output"])
"""
WHILE_DOWN = """
sidecar = plugin("sidecar")
def decline(*_):
    raise plugin("errors").Declined("unavailable", "down")
connect, sidecar.connect = sidecar.connect, decline
try:
    result = [json.loads(tool("terminal", {"command": command}, session))["output"] for session, command in calls]
finally:
    sidecar.connect = connect
"""
CONVERSE = """
from concurrent.futures import ThreadPoolExecutor
def converse(name):
    run = lambda command: json.loads(tool("terminal", {"command": command}, name))["output"]
    run(f"mkdir -p {root}/{name}; cd {root}/{name}; export NAME={name}")
    return {run('echo "$NAME ${PWD##*/}"') for _ in range(rounds)} == {f"{name} {name}"}
with ThreadPoolExecutor(50) as pool:
    result = all(pool.map(converse, [f"user{number}" for number in range(50)]))
"""


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    (folder / "tmp").mkdir()
    hermes = Hermes(Home(folder, "http://127.0.0.1:9/v1", env={"TMPDIR": str(folder / "tmp")}))
    yield hermes
    hermes.close()


def running_sidecar(hermes):
    """Waits out the back-off after a death."""

    def pid():
        with contextlib.suppress(RuntimeError):
            return is_running(found := hermes.sidecar_pid()) and found

    return psutil.Process(wait_until(pid))


@pytest.fixture
def job(hermes):
    running_sidecar(hermes)
    pid = hermes.run(START_JOB)
    yield pid
    os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize(("victim", "how"), [("sidecar", "SIGKILL"), ("sidecar", "SIGSTOP"), ("shells", "SIGKILL")])
def test_a_lost_command_is_reported_and_not_run_again(hermes, job, tmp_path, victim, how):
    hermes.tool("terminal", command=f"cd {tmp_path}; export KEPT={how}")
    sidecar = running_sidecar(hermes)
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(hermes.tool, "terminal", command=SLOW)
        wait_until((tmp_path / "pid").exists)
        family = sidecar.children(recursive=True)
        for process in [sidecar] if victim == "sidecar" else sidecar.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(getattr(signal, how))
        result = pending.result()
    assert (result["exit_code"], result["status"]) == (-1, "error")
    assert "was not run again" in result["error"]
    wait_until(lambda: not any(is_running(process.pid) for process in family))
    assert hermes.tool("terminal", command="cat runs; echo $KEPT")["output"] == f"once\n{how}"
    assert is_running(job)


def test_state_passes_to_the_stock_path_and_back(hermes, tmp_path):
    running_sidecar(hermes)
    hermes.tool("terminal", command=f"cd {tmp_path}; export WARM=$'canary\\xff\\n1' GH_TOKEN=own; unset LANG")
    calls = [
        ("s1", "mkdir sub; cd sub; export COLD=canary2; printf '%q %s' \"$WARM\" $GH_TOKEN$LANG"),
        ("s1", "export HUGE=$(head -c 3000000 /dev/zero | tr -c x x)"),
        ("other", "echo [$WARM$COLD]"),
    ]
    assert hermes.run(WHILE_DOWN, calls=calls) == ["$'canary\\377\\n1' own", "", "[]"]
    after = hermes.tool("terminal", command="pwd; printf '%q %s' \"$WARM\" $COLD$LANG")
    assert after["output"] == f"{tmp_path}/sub\n$'canary\\377\\n1' canary2"
    files = [path for path in hermes.work.parent.rglob("*") if path.is_file()]
    assert [path for path in files if b"canary" in path.read_bytes()] == []


def test_50_conversations_stay_apart_with_flat_processes_and_descriptors(hermes, tmp_path):
    sidecar = running_sidecar(hermes)

    def converse(rounds):
        assert hermes.run(CONVERSE, root=str(tmp_path), rounds=rounds)
        return len(sidecar.children()), sidecar.num_fds(), psutil.Process(hermes.process.pid).num_fds()

    before, after = converse(1), converse(10)
    assert before[0] >= 50
    assert all(later <= earlier + 8 for earlier, later in zip(before, after, strict=True)), (before, after)


def test_killing_hermes_leaves_only_users_jobs(start):
    hermes = start()
    job = hermes.run("plugin('lifecycle').ensure_attached()\n" + START_JOB)
    try:
        with ThreadPoolExecutor() as pool:
            pending = pool.submit(hermes.tool, "terminal", command=SLOW)
            wait_until((hermes.work / "pid").exists)
            family = [one.pid for one in psutil.Process(hermes.process.pid).children(recursive=True)]
            hermes.process.kill()
            assert pending.exception()
        assert len(family) >= 4
        wait_until(lambda: not any(map(is_running, family)))
        assert is_running(job)
    finally:
        os.kill(job, signal.SIGKILL)
