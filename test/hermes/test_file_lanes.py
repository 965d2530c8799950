"""The read and write lanes in a real Hermes: what they serve, and when they stand aside."""

import os
import subprocess
import sys

import psutil
import pytest
from support.hermes import Hermes, Home
from support.model import call
from support.pair import counted, lay_out, snapshot


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    hermes = Hermes(Home(tmp_path_factory.mktemp("files"), "http://127.0.0.1:9/v1"))
    # The first call makes Hermes's backend, which starts a login shell.
    hermes.tool("write_file", path="first.txt", content="")
    yield hermes
    hermes.close()


def test_a_read_starts_no_process(hermes):
    lay_out(hermes.work, {"fifty.txt": "line\n" * 80})
    result, spawns = counted(hermes, "read_file", path="fifty.txt", limit=50)
    assert (result["content"].count("line"), spawns) == (50, [])


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("write_file", {"path": "made/here/new.txt", "content": "new\n"}),
        ("write_file", {"path": "edit.py", "content": "a = 2\n"}),
        ("patch", {"path": "edit.py", "old_string": "a = 1", "new_string": "a = 3"}),
        (
            "patch",
            {"mode": "patch", "patch": "*** Begin Patch\n*** Update File: edit.py\n@@\n-a = 1\n+a = 4\n*** End Patch"},
        ),
    ],
)
def test_a_write_starts_no_process(hermes, name, args):
    lay_out(hermes.work, {"edit.py": "a = 1\n"})
    result, spawns = counted(hermes, name, **args)
    assert (result.get("error"), spawns) == (None, [])


def test_a_remote_backend_keeps_its_own_files(hermes):
    lay_out(hermes.work, {"both.txt": "host\n", "remote/both.txt": "remote\n"})
    read, patched = hermes.run(
        """
        import subprocess
        from unittest import mock
        from tools.file_operations import ShellFileOperations

        class Remote:
            cwd = work

            def execute(self, command, cwd, stdin_data=None, **_):
                bash = ["bash", "-c", command.replace(work, work + "/remote")]
                done = subprocess.run(bash, cwd="remote", input=stdin_data, capture_output=True, text=True)
                return {"output": done.stdout, "returncode": done.returncode}

        with mock.patch("tools.file_tools._get_file_ops", return_value=ShellFileOperations(Remote())):
            path = work + "/both.txt"
            edit = {"path": path, "old_string": "remote", "new_string": "far"}
            result = [tool("read_file", {"path": path}), tool("patch", edit)]
        """,
        work=str(hermes.work),
    )
    assert "1|remote" in read
    assert '"success": true' in patched
    assert [(hermes.work / name).read_text() for name in ("both.txt", "remote/both.txt")] == ["host\n", "far\n"]


def test_each_session_reads_and_patches_in_its_own_folder(hermes):
    lay_out(hermes.work, {"a/who.txt": "a\n", "b/who.txt": "b\n", "a/only.txt": "a\n"})
    hermes.run(
        "from tools.terminal_tool import register_task_env_overrides as register; register('B', {'cwd': folder})",
        folder=str(hermes.work / "b"),
    )
    hermes.tool("terminal", "A", command=f"cd {hermes.work}/a")
    assert [hermes.tool("read_file", session, path="who.txt")["content"] for session in "BA"] == ["1|b", "1|a"]
    assert "not found" in hermes.tool("read_file", "B", path="only.txt")["error"]
    hermes.tool(
        "patch", "B", mode="patch", patch="*** Begin Patch\n*** Update File: who.txt\n@@\n-b\n+B\n*** End Patch"
    )
    assert [(hermes.work / name / "who.txt").read_text() for name in "ab"] == ["a\n", "B\n"]
    hermes.tool("terminal", command=f"cd {hermes.work}")


def test_a_fifo_is_refused_without_a_wait(hermes):
    os.mkfifo(hermes.work / "notes.txt")
    (hermes.work / "to-notes.txt").symlink_to("notes.txt")
    for number in range(8):
        result, spawns = counted(hermes, "read_file", path=("notes.txt", "to-notes.txt")[number % 2], limit=number + 1)
        assert ("pipe" in result["error"], spawns) == (True, [])
    lay_out(hermes.work, {"after.txt": "fine\n"})
    assert hermes.tool("read_file", path="after.txt")["content"] == "1|fine"


def test_a_50_mb_line_gives_an_excerpt(hermes):
    lay_out(hermes.work, {"line.txt": "needle" + "x" * 50_000_000 + "\nnext\n"})
    result, spawns = counted(hermes, "read_file", path="line.txt")
    assert (result["content"], spawns) == (f"1|needle{'x' * 1994}... [truncated]\n2|next", [])


def test_a_20_mb_file_is_patched_whole(hermes):
    before = "".join(f"{number:09} {'語' * 330}\n" for number in range(20_000))
    lay_out(hermes.work, {"large.txt": before})
    result, spawns = counted(hermes, "patch", path="large.txt", old_string="000012345 ", new_string="patched ")
    assert (result["success"], spawns) == (True, [])
    assert (hermes.work / "large.txt").read_text() == before.replace("000012345 ", "patched ")


def test_a_patch_keeps_the_byte_order_mark_and_crlf(hermes):
    lay_out(hermes.work, {"marked.txt": "\ufeffone\r\ntwo\r\n"})
    assert hermes.tool("patch", path="marked.txt", old_string="one", new_string="uno")["success"]
    assert (hermes.work / "marked.txt").read_bytes() == "\ufeffuno\r\ntwo\r\n".encode()


def test_a_reader_of_the_old_file_never_sees_the_new_content(hermes):
    lay_out(hermes.work, {"swapped.txt": "old\n"})
    with open(hermes.work / "swapped.txt") as reader:
        hermes.tool("write_file", path="swapped.txt", content="new\n")
        assert reader.read() == "old\n"
    assert not list(hermes.work.glob(".hermes-tmp*"))


@pytest.mark.parametrize(
    "content",
    [None, b"", b"a", "\ufeffone\r\n".encode(), b"\xff\xe8\xaa" * 30_000],
    ids=lambda value: ascii(value)[:12],
)
def test_each_helper_command_is_answered_as_bash_answers_it(hermes, content, tmp_path):
    if content is not None:
        (tmp_path / "it's").write_bytes(content)
    path = f"'{tmp_path}/it'\"'\"'s'"
    probe = (
        f"if [ -f {path} ]; then head -c 3 {path} 2>/dev/null | base64 2>/dev/null; echo __S_1; {{}}; else echo __M; fi"
    )
    printers = [f"{printer} {path} 2>/dev/null" for printer in ("cat", "head -c 4096", "head -c 70000")]
    commands = [*printers, *(probe.format(body) for body in (":", *printers))]
    if content is not None:
        commands += [f"cat {path}", f"wc -c < {path} 2>/dev/null", f"sha256sum {path} 2>/dev/null"]
    answers = hermes.run(
        """
        answer, files = plugin("lanes.write.helper_commands").answer, plugin("lanes.write.files").Files
        result = [answer(command, files(), str) for command in commands + [commands[0] + "; true"]]
        """,
        commands=commands,
    )
    runs = [subprocess.run(["bash", "-c", command], capture_output=True) for command in commands]
    assert answers == [*([run.stdout.decode(errors="replace").lstrip(" "), run.returncode] for run in runs), None]


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on another process")
def test_a_write_that_runs_out_of_room_changes_nothing(hermes):
    lay_out(hermes.work, {"full/kept.txt": "old\n"})
    sidecar = psutil.Process(hermes.sidecar_pid())
    limits = sidecar.rlimit(psutil.RLIMIT_FSIZE)
    sidecar.rlimit(psutil.RLIMIT_FSIZE, (10_000_000, limits[1]))
    try:
        with pytest.raises(RuntimeError, match="Declined: EFBIG"):
            write = "plugin('lanes.write.files').Files().replace(path, bytes(11_000_000), 0o600)"
            hermes.run(write, path=str(hermes.work / "full/kept.txt"))
    finally:
        sidecar.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert snapshot(hermes.work / "full") == {"kept.txt": ("0o100644", b"old\n")}


def test_a_write_whose_answer_is_lost_is_not_made_again(hermes):
    lay_out(hermes.work, {"lost.txt": "old\n"})
    hermes.run(
        """
        sidecar = plugin("sidecar")
        real_call = sidecar.call

        def die_on_write(method, *args):
            if method == "file.replace":
                import signal, threading
                sidecar.call, pid = real_call, sidecar.connect().pid
                os.kill(pid, signal.SIGSTOP)
                threading.Timer(0.3, os.kill, (pid, signal.SIGKILL)).start()
            return real_call(method, *args)

        sidecar.call = die_on_write
        """
    )
    assert "may or may not have happened" in hermes.tool("write_file", path="lost.txt", content="new\n")["error"]
    assert (hermes.work / "lost.txt").read_text() == "old\n"
    hermes.sidecar_pid()


@pytest.mark.parametrize("reason", ["switch", "no engine"])
def test_hermes_does_the_work_when_the_lanes_cannot(hermes, reason):
    hermes.run(
        """
        from unittest import mock
        declined = plugin("errors").Declined("unavailable", "down")
        change = {
            "switch": mock.patch.dict(os.environ, TALARIA_READ="0", TOOLRUSH_PERSIST="off"),
            "no engine": mock.patch.object(plugin("sidecar"), "connect", side_effect=declined),
        }[reason]
        change.start()
        """,
        reason=reason,
    )
    try:
        _, spawns = counted(hermes, "write_file", path=str(hermes.work / reason), content="text\n")
        assert any("mktemp" in command for command in spawns)
        assert hermes.tool("read_file", path=str(hermes.work / reason))["content"] == "1|text\n2|"
    finally:
        hermes.run("change.stop()")


def test_a_turn_writes_patches_and_reads(start, model):
    hermes = start()
    model.script(
        [call("write_file", path="note.txt", content="one\n")],
        [call("patch", path="note.txt", old_string="one", new_string="two")],
        [call("read_file", path="note.txt")],
        "done",
    )
    results = [message["content"] for message in hermes.turn("Edit the note.")["messages"] if message["role"] == "tool"]
    assert '"content": "1|two"' in results[-1]
