"""Hermes's guards still fire while their work is shared, and nothing is carried from one call to the next."""

import contextlib
import datetime
import json
import os
import sqlite3
from pathlib import Path

import pytest
from support.hermes import Hermes, Home
from support.pair import lay_out

KEY = "ghp_" + "a1B2c3D4" * 4


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    hermes = Hermes(Home(tmp_path_factory.mktemp("guards"), "http://127.0.0.1:9/v1"))
    assert "guards" not in hermes.faults()
    yield hermes
    hermes.close()


def test_blocked_files_are_neither_read_nor_found(hermes):
    home = hermes.home.path
    lay_out(home, {name: "hidden needle\n" for name in ("auth.json", "mcp-tokens/a.json")})
    lay_out(home, {"open.json": "open needle\n" * 3})
    lay_out(hermes.work, {"innocent.txt": home / "auth.json", "tokens": home / "mcp-tokens", ".env": "hidden\n"})
    for path in (str(home / "auth.json"), "innocent.txt", "tokens/a.json", "tokens/../auth.json", ".env"):
        assert hermes.tool("read_file", path=path)["error"].startswith("Access denied")
    found = hermes.tool("search_files", pattern="needle", path=str(home), file_glob="*.json")
    assert [match["content"] for match in found["matches"]] == ["open needle"] * 3
    assert found["_omitted"].startswith("2 result")


def test_secrets_are_redacted(hermes):
    lay_out(hermes.work, {"secret/settings.txt": f"token {KEY}\n" * 2})
    for text in (
        hermes.raw_tool("read_file", path="secret/settings.txt"),
        hermes.raw_tool("search_files", pattern="token", path="secret"),
        hermes.raw_tool("terminal", command="cat secret/settings.txt"),
    ):
        assert KEY not in text
        assert text.count("ghp_") == 2


def test_a_repeated_read_is_answered_with_a_stub_and_then_blocked(hermes):
    lay_out(hermes.work, {"again.txt": "text\n"})
    first, second, third = (hermes.tool("read_file", path="again.txt") for _ in range(3))
    assert (first["content"], second["dedup"], third["error"][:7]) == ("1|text", True, "BLOCKED")
    hermes.tool("write_file", path="again.txt", content="changed\n")
    assert hermes.tool("read_file", path="again.txt")["content"] == "1|changed"


@pytest.mark.parametrize(
    ("name", "args"), [("write_file", {"content": "mine\n"}), ("patch", {"old_string": "text", "new_string": "mine"})]
)
def test_writing_over_an_unseen_edit_warns(hermes, name, args):
    lay_out(hermes.work, {name: "text\n"})
    hermes.tool("read_file", path=name)
    os.utime(hermes.work / name, (1, 1))
    assert "modified since you last read it" in hermes.tool(name, path=name, **args)["_warning"]


def test_a_link_made_between_two_calls_changes_the_verdict(hermes):
    lay_out(hermes.work, {"store.txt": "one\ntwo\n", "folder/config": ""})
    lay_out(hermes.home.user, {".ssh/config": "Host a\n"})
    assert hermes.tool("read_file", path="store.txt")["total_lines"] == 2
    assert "error" not in hermes.tool("write_file", path="folder/config", content="x\n")
    lay_out(hermes.home.path, {"auth.lock": hermes.work / "store.txt"})
    (hermes.work / "folder").rename(hermes.work / "old-folder")
    lay_out(hermes.work, {"folder": hermes.home.user / ".ssh"})
    assert hermes.tool("read_file", path="store.txt", offset=2)["error"].startswith("Access denied")
    assert hermes.tool("write_file", path="folder/config", content="x\n")["error"].startswith("Write denied")


def test_a_link_moved_by_a_patch_is_seen_by_the_same_patch(hermes):
    lay_out(hermes.home.user, {".aws/credentials": "mine\n"})
    lay_out(hermes.work, {"box/inner": hermes.home.user / ".aws"})
    # The patch tool wants a file to move, so the move is made here, where the patch would make it.
    result = hermes.run(
        """
        from unittest import mock
        from tools.file_operations import ShellFileOperations

        apply = ShellFileOperations.patch_v4a
        move_first = lambda self, text: os.rename("box", "moved") or apply(self, text)
        with mock.patch.object(ShellFileOperations, "patch_v4a", move_first):
            result = tool("patch", {"mode": "patch", "patch": patch})
        """,
        patch="*** Begin Patch\n*** Add File: moved/inner/new\n+theirs\n*** End Patch",
    )
    assert "Write denied" in result
    assert os.listdir(hermes.home.user / ".aws") == ["credentials"]


def test_a_new_deny_rule_holds_from_the_next_command(hermes):
    assert hermes.tool("terminal", command="echo allowed")["output"] == "allowed"
    hermes.home.configure({"approvals": {"deny": ["echo allowed*"]}})
    assert hermes.tool("terminal", command="echo allowed")["status"] == "blocked"


IN_A_CALL = """
    def in_a_call(name, work):
        serve = plugin("lifecycle")._serve_tool_call
        return serve(tool_name=name, args={}, next_call=lambda _: work())
"""


@pytest.mark.parametrize("dated", [False, True])
def test_each_config_is_a_private_copy(hermes, dated):

    hermes.home.configure({"note": datetime.date(2020, 1, 2) if dated else "text"})
    hermes.run(IN_A_CALL)
    assert hermes.run(
        """
        from hermes_cli.config import load_config
        before = load_config()
        in_a_call("terminal", lambda: load_config()["approvals"].clear())
        result = in_a_call("terminal", load_config) == before == load_config()
        """
    )


def test_shared_paths_resolve_as_python_resolves_them(hermes, tmp_path):
    links = {"up": "..", "d/rel": "../e", "abs": tmp_path / "d", "loop": "loop", "chain": "d/rel", "gone": "loop/../d"}
    lay_out(tmp_path, {"d/f": "", "e/f": "", **{name: Path(target) for name, target in links.items()}})
    hermes.run(IN_A_CALL)
    differing = hermes.run(
        """
        import pathlib, random
        pick = random.Random(1)
        names = ["up", "d", "e", "f", "rel", "abs", "loop", "chain", "gone", "missing", "..", ".", ""]
        paths = ["/".join([root, *pick.choices(names, k=pick.randint(0, 6))]) for _ in range(5000)]

        def resolved(path):
            try:
                return os.path.realpath(path), pathlib.Path(path).resolve()
            except RuntimeError:
                return "loop"

        shared = in_a_call("read_file", lambda: [resolved(path) for path in paths])
        result = [path for path, real in zip(paths, shared) if real != resolved(path)]
        """,
        root=str(tmp_path),
    )
    assert differing[:3] == []


def test_work_is_shared_only_while_it_is_fresh(hermes, tmp_path):
    hermes.run(IN_A_CALL)
    before, after = hermes.run(
        """
        import time

        def resolve_around_a_wait():
            before = os.path.realpath(path)
            os.symlink("target", path)
            time.sleep(0.06)
            return before, os.path.realpath(path)

        result = in_a_call("write_file", resolve_around_a_wait)
        """,
        path=str(tmp_path / "link"),
    )
    assert (Path(before).name, Path(after).name) == ("link", "target")


def test_a_patch_runs_its_linter_once(hermes):
    lay_out(hermes.work, {"lint.py": "a = 1\n"})
    runs = hermes.run(
        """
        import ast
        from unittest import mock
        with mock.patch.object(ast, "parse", wraps=ast.parse) as parse:
            tool("patch", {"path": "lint.py", "old_string": "1", "new_string": "2"})
        result = parse.call_count
        """
    )
    assert runs == 1


def test_each_edit_is_on_record_when_its_call_returns(hermes):
    def recorded_after_writing(name):
        hermes.tool("write_file", "edits", path=f"project/{name}", content="text\n")
        with contextlib.closing(sqlite3.connect(hermes.home.path / "verification_evidence.db")) as database:
            query = "SELECT changed_paths_json FROM verification_state WHERE session_id = 'edits'"
            return [Path(path).name for path in json.loads(database.execute(query).fetchone()[0])]

    (hermes.work / "project/.git").mkdir(parents=True)
    assert [recorded_after_writing(name) for name in "ab"] == [["a"], ["a", "b"]]
    (hermes.home.path / "verification_evidence.db").unlink()
    assert [recorded_after_writing(name) for name in "cd"] == [["c"], ["c", "d"]]
