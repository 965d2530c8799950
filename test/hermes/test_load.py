"""A gateway's load: 50 conversations at once, of 25 users who each talk to two profiles."""

import contextlib
import os
import re

import psutil
import pytest
from support.crowd import NO_REVIEWS, CrowdModel, direct_message, setting
from support.hermes import Hermes, Home
from support.model import call
from support.waiting import wait_until

CALLS = setting("CALLS", 3000)
WAVES = 4
SESSIONS = [f"{profile}-{user}" for profile in ("red", "blue") for user in range(101, 126)]
CALLS_A_ROUND = 5
MB = 2**20
# Hermes's own loop costs far more than a call, so most calls go straight to its dispatcher.
PREPARE = """
import hermes_constants
from concurrent.futures import ThreadPoolExecutor
threads = ThreadPoolExecutor(len(users))

def for_all(work):
    def in_profile(session):
        hermes_constants.set_hermes_home_override(homes[session.partition("-")[0]])
        work(session, lambda name, **args: json.JSONDecoder().raw_decode(tool(name, args, session))[0])
    list(threads.map(in_profile, users))

def talk(session, _):
    assert turn(f"({session}) What is my locker word?", session, **users[session])["completed"]

def work(session, use):
    file = f"{root}/{session}/notes.txt"
    for number in range(rounds):
        text = f"{session} round {number}"
        use("write_file", path=file, content=f"{text} draft\\n")
        use("patch", path=file, old_string="draft", new_string="final")
        assert f"{text} final" in (read := use("read_file", path=file))["content"], read
        assert (found := use("search_files", pattern=f"{text} f", path=root))["total_count"] == 1, found
        check_shell(session, use)

def check_shell(session, use):
    ran = use("terminal", command='echo "$MINE $PWD $HERMES_HOME"')
    assert ran["output"] == f"{session} {root}/{session} {homes[session.partition('-')[0]]}", ran
"""


def usage(hermes):
    """For Hermes and then the sidecar: resident bytes, descriptors, threads and the processes below it."""
    return [
        (one.memory_info().rss, one.num_fds(), one.num_threads(), len(one.children(recursive=True)))
        for one in map(psutil.Process, (hermes.process.pid, hermes.sidecar_pid()))
    ]


def is_warm_shell(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return "talaria-shell-" in str(process.cmdline())
    return False


@pytest.mark.timeout(300 + CALLS // 50)
def test_use_stays_flat_and_nothing_crosses(tmp_path):
    root, seen = tmp_path / "work", {}

    def play(session, request):
        if session not in seen:
            (saved,) = yield [call("memory", action="add", target="memory", content=f"My locker word is key{session}")]
            assert saved["success"], saved
            yield [call("terminal", command=f"mkdir {root}/{session}; cd {root}/{session}; export MINE={session}")]
        seen[session] = set(re.findall(r"key(\w+-\d+)", str(request)))

    model = CrowdModel(play)
    config = {**NO_REVIEWS, "talaria": {"guidance": {"deadline_ms": 20_000}}}
    homes = {name: Home(tmp_path / name, model.url, config=config, work=root) for name in ("red", "blue")}
    hermes = Hermes(homes["red"])
    try:
        users = {session: direct_message(session.partition("-")[2]) for session in SESSIONS}
        paths = {name: os.fspath(home.path) for name, home in homes.items()}
        rounds = -(-CALLS // (WAVES * len(SESSIONS) * CALLS_A_ROUND))
        hermes.run(PREPARE, users=users, homes=paths, root=str(root), rounds=rounds)
        sidecar = psutil.Process(hermes.sidecar_pid())
        hermes.run("for_all(talk)")
        waves = []
        for _ in range(WAVES):
            hermes.run("for_all(work)")
            waves.append(usage(hermes))
        print(f"{rounds * WAVES * len(SESSIONS) * CALLS_A_ROUND} calls. After each wave:", *waves, sep="\n")
        # The first wave starts the shells and fills the caches.
        for earlier, later in zip(waves[1], waves[-1], strict=True):
            assert all(b - a <= slack for a, b, slack in zip(earlier, later, (40 * MB, 24, 8, 24), strict=True)), waves

        # A shell keeps the idle time that it was given, so the first step clears out those that are idle already.
        for shell in ({"max_idle_shells": 0}, {"max_idle_shells": 64, "idle_ms": 50}, {}):
            for home in homes.values():
                home.configure({"talaria": {"shell": shell}})
            hermes.run("for_all(check_shell)")
            wait_until(lambda: not any(map(is_warm_shell, sidecar.children())))

        # A new conversation of each user can learn the word only from recall.
        again = """
            def talk_afresh(session, _):
                assert turn(f"({session}.2) What is my locker word?", f"{session}.2", **users[session])["completed"]
            for_all(talk_afresh)
        """
        seen.update({f"{session}.2": None for session in SESSIONS})
        hermes.run(again)
        assert {session: seen[f"{session}.2"] for session in SESSIONS} == {session: {session} for session in SESSIONS}
        assert not model.faults, "\n".join(model.faults)
        assert hermes.sidecar_pid() == sidecar.pid
    finally:
        hermes.close()
        model.close()
