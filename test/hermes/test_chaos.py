"""Conversations that go on while the sidecar, its shells and rg are killed or frozen at random points."""

import contextlib
import itertools
import json
import random
import signal
import time
from collections import Counter

import psutil
import pytest
from support.crowd import NO_REVIEWS, CrowdModel, direct_message, processes_of, setting
from support.hermes import Hermes, Home
from support.model import call
from support.waiting import is_running, wait_until

FAULTS = setting("FAULTS", 30)
SEED = setting("SEED", 1)
USERS = ("101", "202", "303")
WEIGHTS = {
    ("sidecar", signal.SIGKILL): 3,
    ("sidecar", signal.SIGSTOP): 1,
    ("shell", signal.SIGKILL): 7,
    ("shell", signal.SIGSTOP): 4,
    ("rg", signal.SIGKILL): 4,
    ("rg", signal.SIGSTOP): 1,
}
# Shorter waits for a frozen sidecar, and no back-off, so that the faults come quickly.
PREPARE = """
import itertools, threading, time
from concurrent.futures import ThreadPoolExecutor
plugin("sidecar")._STEADY_AFTER_S = 0
plugin("connection")._WATCH_TICK_S = 0.15
Connection, armed, ending = plugin("connection").Connection, [], threading.Event()
send = Connection._send

def send_then_strike(connection, *frame):
    send(connection, *frame)
    try:
        strike = armed.pop()
    except IndexError:
        return
    strike(connection)

def converse(user, options):
    for number in itertools.count():
        session = f"{user}-{number}"
        for position in range(3):
            assert turn(f"({session}) What do I keep on shelf {number}?", session, **options)["completed"]
            # A gateway may build a new agent for a message, which then depends on the journal.
            if position > 0:
                del agents[session]
            if ending.is_set():
                return

Connection._send = send_then_strike
talks = [ThreadPoolExecutor().submit(converse, *user) for user in users.items()]
"""
STRIKE_SIDECAR = """
struck = threading.Event()
def strike(connection):
    time.sleep(delay_s)
    try:
        os.kill(connection.pid, how)
        struck.set()
    except ProcessLookupError:
        # The last fault has only now ended this one.
        armed.append(strike)
for _ in range(skipped):
    armed.append(lambda _: None)
armed.insert(0, strike)
assert struck.wait(120), [talk.done() and talk.exception() for talk in talks]
"""


class Workload:
    """One turn's calls. Each result is right, or is an error that owns up to the fault."""

    def __init__(self, work):
        self.work = work
        self.finished_commands = set()
        self.memories = set()
        self.outcomes = Counter()
        self._numbers = itertools.count()

    def play(self, session, _request):
        name = f"n{next(self._numbers)}x"
        steps = [self._edit, self._command, self._command, self._search, self._remember]
        random.Random(f"{SEED} {name}").shuffle(steps)
        for position, step in enumerate(steps):
            yield from step(session, f"{name}{position}")

    def _worked(self, tool, result):
        worked = not result.get("error") and not result.get("exit_code") and not result.get("truncated")
        self.outcomes[tool, worked] += 1
        return worked

    def _edit(self, _session, name):
        file = self.work / f"{name}.txt"
        (written,) = yield [call("write_file", path=str(file), content=f"{name} one\n")]
        if not self._worked("write_file", written):
            assert not file.exists() or file.read_text() == f"{name} one\n"
            return
        # Made twice, this patch would show.
        (patched,) = yield [call("patch", path=str(file), old_string="one", new_string="one more")]
        allowed = {f"{name} one more\n"} if self._worked("patch", patched) else {f"{name} one more\n", f"{name} one\n"}
        assert file.read_text() in allowed, patched
        read, printed = yield [call("read_file", path=str(file)), call("terminal", command=f"cat {file}", timeout=3)]
        if self._worked("read_file", read):
            assert file.read_text().strip() in read["content"], read
        if self._worked("terminal", printed):
            assert printed["output"] == file.read_text().strip(), printed

    def _command(self, session, name):
        command = (
            f'echo {name} >>{self.work}/runs; sleep 0.05; echo "{name} ${{MINE:-{session}}}"; export MINE={session}'
        )
        (ran,) = yield [call("terminal", command=command, timeout=3)]
        if self._worked("terminal", ran):
            self.finished_commands.add(name)
            assert ran["output"].splitlines()[-1] == f"{name} {session}", ran

    def _search(self, _session, name):
        # With no literal to look for, rg reads all of the tree, and lives long enough to be hit.
        (found,) = yield [call("search_files", pattern=rf"[a-z]\d{{9}}|{name}", path=str(self.work / "tree"))]
        if self._worked("search_files", found):
            assert found["total_count"] == 3, found

    def _remember(self, session, name):
        text = f"Shelf {name} of {session} holds jam"
        (saved,) = yield [call("memory", action="add", target="memory", content=text)]
        if self._worked("memory", saved):
            self.memories.add(text)


def running_sidecar(hermes):
    with contextlib.suppress(RuntimeError, psutil.Error):
        sidecar = psutil.Process(hermes.sidecar_pid())
        return sidecar.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE) and sidecar
    return None


def strike_child(sidecar, victim, how, chance):
    """Hits a running rg or command, or a shell above it. Gives None while none is running."""
    with contextlib.suppress(psutil.Error):
        below = {one.pid: one for one in sidecar.children(recursive=True)}
        for process in below.values():
            if process.name() == ("rg" if victim == "rg" else "sleep"):
                line = [process]
                while parent := below.get(line[-1].ppid()):
                    line.append(parent)
                if (target := chance.choice(line)).status() != psutil.STATUS_STOPPED:
                    target.send_signal(how)
                    return target
    return None


def strike(hermes, victim, how, chance):
    """Gives the process that was hit."""
    sidecar = wait_until(lambda: running_sidecar(hermes), 120)
    if victim == "sidecar":
        hermes.run(STRIKE_SIDECAR, how=how, skipped=chance.randrange(12), delay_s=chance.random() ** 3 / 100)
        return sidecar
    time.sleep(chance.random() / 20)
    return wait_until(lambda: (sidecar := running_sidecar(hermes)) and strike_child(sidecar, victim, how, chance), 120)


@pytest.mark.timeout(300 + 5 * FAULTS)
def test_nothing_is_lost_repeated_or_left_behind(tmp_path):
    workload = Workload(tmp_path / "work")
    model = CrowdModel(workload.play)
    home = Home(tmp_path, model.url, config={**NO_REVIEWS, "talaria": {"search": {"timeout_ms": 3000}}})
    (home.work / "tree").mkdir()
    for number in range(3):
        (home.work / f"tree/{number}").write_text("plain words and 12 more\n" * 400_000 + f"a12345678{number}\n")
    hermes, chance = Hermes(home), random.Random(SEED)
    job = psutil.Process(hermes.tool("terminal", "owner", command="exec sleep 30000", background=True)["pid"])
    try:
        hermes.run(PREPARE, users={user: direct_message(user) for user in USERS})
        faults = chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=FAULTS)
        struck = [strike(hermes, victim, how, chance) for victim, how in faults]
        hermes.run("ending.set(); [talk.result(120) for talk in talks]")
        jobs = [job, *job.children(recursive=True)]
        assert is_running(job.pid)
        hermes.process.kill()
        # A stopped sidecar whose Hermes is dead has nobody to end it, so it goes once it is continued.
        for (victim, _), process in zip(faults, struck, strict=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if victim == "sidecar":
                    process.resume()
        with contextlib.suppress(AssertionError):
            wait_until(lambda: set(processes_of(home)) <= set(jobs))
        left = set(processes_of(home)) - set(jobs)
        assert not left, "\n".join(
            f"{one} under {one.ppid()}, struck: {one in struck}: {one.cmdline()}" for one in left
        )
        assert is_running(job.pid)
    finally:
        for process in processes_of(home):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        hermes.close()
        model.close()

    print(f"{FAULTS} faults, seed {SEED}. Calls by tool, and whether they worked: {sorted(workload.outcomes.items())}")
    assert not model.faults, "\n".join(model.faults)
    runs = Counter((home.work / "runs").read_text().split())
    assert set(runs.values()) == {1} and workload.finished_commands <= runs.keys()
    stored = json.loads(home.talaria("memory", "list", "--json", "--limit", "100000").stdout)
    assert workload.memories and workload.memories <= {memory["text"] for memory in stored}
    assert workload.outcomes["terminal", False] > 0
