"""Turns on a disk that is really full or read-only. Hermes runs in a mount namespace of its own."""

import json
import os
import shutil
import subprocess

import pytest
from support.crowd import NO_REVIEWS, direct_message, parsed
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call
from support.providers import resets

OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")
CONFIG = {**NO_REVIEWS, "talaria": {"guidance": {"deadline_ms": 20_000}, "slim": {"deadline_ms": 20_000}}}


class Disks:
    """Talaria's state folder, the working folder and the temporary folder are each a small disk."""

    def __init__(self, folder):
        self.model = ScriptedModel()
        self.tmp = folder / "tmp"
        self.home = Home(folder, self.model.url, config=CONFIG, env={"TMPDIR": str(self.tmp)})
        self.state, self.work = self.home.path / "talaria", self.home.work / "disk"
        for made in (self.state, self.work, self.tmp):
            made.mkdir(exist_ok=True)
        mount = (
            'for disk in "$1" "$2" "$3"; do mount -t tmpfs -o size=8m tmpfs "$disk" || exit; done; shift 3; exec "$@"'
        )
        self.hermes = Hermes(self.home, wrapper=(*OWN_MOUNTS, "sh", "-c", mount, "sh", self.state, self.work, self.tmp))

    def sh(self, script):
        """Runs it where the mounts show."""
        code = "import subprocess; result = subprocess.run(script, shell=True, stdout=-1, text=True).stdout"
        return self.hermes.run(code, script=script)

    def fill(self, disk):
        assert "No space" in self.sh(f"cat /dev/zero 2>&1 >{disk}/filler")

    def freeze(self, disk):
        """The sidecar is ended too, since a file that is open stays writable."""
        assert self.sh(f"mount --bind -o ro {disk} {disk} && echo done") == "done\n"
        self.restart_sidecar()

    def restart_sidecar(self):
        self.hermes.run("""
            plugin("sidecar")._STEADY_AFTER_S = 0
            plugin("sidecar").connect(60)._end("Ended by the test")
            plugin("sidecar").connect(60)
        """)

    def mend(self):
        self.sh(f"touch {self.state} 2>/dev/null || umount -l {self.state}")
        self.sh(f"rm -f {self.state}/filler {self.work}/filler {self.tmp}/filler")

    def turn(self, prompt, session, *calls, **who):
        """Gives the results of the calls."""
        self.model.script(*([one] for one in calls))
        assert self.hermes.turn(prompt, session, **who)["completed"]
        return [parsed(result) for result in self.model.tool_results()[-len(calls) :]] if calls else []

    def last_prompt(self):
        return json.dumps(self.model.requests[-1]["messages"][-1])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    probe = (*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", tmp_path_factory.mktemp("probe"))
    if not shutil.which("unshare") or subprocess.run(probe, check=False).returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("This system gives no mount namespace")
    disks = Disks(tmp_path_factory.mktemp("disks"))
    yield disks
    disks.hermes.close()
    disks.model.close()


@pytest.fixture
def disks(shared):
    shared.model.requests.clear()
    yield shared
    shared.mend()
    shared.restart_sidecar()


def remember(text):
    return call("memory", action="add", target="memory", content=text)


@pytest.mark.parametrize("fault", ["fill", "freeze"])
def test_a_conversation_outlasts_a_state_folder_that_takes_no_write(disks, fault):
    who = direct_message(f"user-{fault}")
    command = call("terminal", command="echo alive")
    assert disks.turn("Keep this", f"{fault}-0", remember("The vault word is heliotrope"), **who)[0]["success"]
    assert disks.turn("Keep this", f"{fault}-0", remember("The boat is called Wren"), **who)[0]["success"]
    disks.model.requests.clear()
    disks.turn("What is the vault word?", fault, **who)
    assert "heliotrope" in disks.last_prompt()

    getattr(disks, fault)(disks.state)
    saved, ran = disks.turn("From now on, answer briefly", fault, remember("The gate is green"), command, **who)
    assert ran["output"] == "alive"
    assert not saved["success"] and ("full" if fault == "fill" else "readonly") in saved["error"]
    disks.turn("What is the boat called?", fault, **who)
    assert "Wren" in disks.last_prompt()
    # As a gateway does, this makes a new agent, which has only the journal to go by.
    disks.hermes.run("del agents[session]", session=fault)
    disks.turn("What is the vault word?", fault, command, **who)
    assert disks.sh(f"find {disks.state} -name '*.tmp'") == ""

    disks.mend()
    (saved,) = disks.turn("Try again", fault, remember("The gate is green"), **who)
    assert saved["success"], saved
    assert resets(disks.model.requests) == 0
    for prompt, word in (("What colour is the gate?", "green"), ("What is the boat called?", "Wren")):
        disks.turn(prompt, f"{fault}-{word}", **who)
        assert word in disks.last_prompt()


@pytest.mark.parametrize("fault", ["fill", "freeze"])
def test_a_conversation_that_starts_then_keeps_its_prefix_afterwards(disks, fault):
    session, who = f"late-{fault}", direct_message("late")
    getattr(disks, fault)(disks.state)
    disks.turn("Search the web for boats", session, call("terminal", command="true"), **who)
    disks.mend()
    disks.turn("Schedule a reminder for noon", session, **who)
    disks.hermes.run("del agents[session]", session=session)
    disks.turn("Thanks", session, **who)
    assert resets(disks.model.requests) == 0


def test_a_memory_that_was_recalled_onto_a_full_disk_can_still_be_forgotten(disks):
    who = direct_message("forgetful")
    assert disks.turn("Keep this", "saver", remember("The attic key is under the fern"), **who)[0]["success"]
    disks.fill(disks.state)
    disks.turn("Where is the attic key?", "asker", **who)
    assert "fern" in disks.last_prompt()
    disks.mend()
    assert disks.turn("Drop it", "saver", call("memory", action="remove", target="memory", old_text="attic"))[0][
        "success"
    ]
    disks.turn("Thanks", "asker")
    assert "fern" not in json.dumps(disks.model.requests[-1])
    assert disks.sh(f"grep -rl fern {disks.state}/journal") == ""


def test_the_owners_memory_is_saved_or_refused_with_the_cause(disks):
    disks.fill(disks.state)
    (saved,) = disks.turn("Keep this", "owner", remember("The shed is blue"))
    assert saved["success"] is False and "No space left" in saved["error"]
    assert disks.sh(f"cat {disks.home.path}/memories/MEMORY.md 2>/dev/null") == ""
    disks.mend()
    assert disks.turn("Again", "owner", remember("The shed is blue"))[0]["success"]


def test_a_write_to_a_full_disk_fails_and_keeps_the_old_file(disks):
    file = f"{disks.work}/kept.txt"
    disks.sh(f"echo old >{file}")
    disks.fill(disks.work)
    write = call("write_file", path=file, content="new\n")
    results = disks.turn("Write", "writer", write, call("patch", path=file, old_string="old", new_string="newer"))
    assert all("No space left" in result["error"] for result in results), results
    assert disks.sh(f"cd {disks.work}; ls -A; cat kept.txt") == "filler\nkept.txt\nold\n"
    disks.mend()
    assert disks.turn("Again", "writer", write)[0]["bytes_written"] == 4


def test_commands_run_once_and_keep_their_state_with_no_room_for_temporary_files(disks):
    disks.turn("Go", "before", call("terminal", command="true"))
    disks.fill(disks.tmp)
    first = call("terminal", command=f"cd {disks.work}; export KEPT=yes; echo once >>runs")
    assert (
        disks.turn("Go", "cramped", first, call("terminal", command="cat runs; echo $KEPT"))[1]["output"] == "once\nyes"
    )
