import json
import os
import signal

import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call

KEY = "sk-proj-" + "a1B2c3D4" * 6
FILES = {
    "src/app.py": "import os\n\ndef needle():\n    return 'Needle'\n",
    "src/deep/util.py": "# needle one\nplain\nplain\nplain\n# needle two\n",
    "src/crlf.txt": "first\r\nneedle here\r\nlast\r\n",
    "src/bom.txt": "\ufeffneedle at the start\n",
    "src/wide.txt": "needle " + "w" * 900 + "\n",
    "docs/語.md": "日本語 needle\n",
    "docs/quote's.md": 'it\'s "$HOME" `here` \\ needle',
    "build/out.py": "needle ignored\n",
    ".hidden/x.py": "needle hidden\n",
    ".ignore": "build/\n",
    "blob.bin": "needle\0binary",
    "secrets/.env": f"TOKEN_NAME={KEY}\n",
    "secrets/settings.py": f"TOKEN_NAME = '{KEY}'\n",
    "odd/a:12:b-3-c.txt": "before\nuse --dry -> go\n",
    **{f"many/{number:02}.txt": "hit\nhit\nhit\n" for number in range(40)},
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    work = folder / "work"
    for age, (name, text) in enumerate(FILES.items()):
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_bytes(text.encode())
        os.utime(work / name, (1_600_000_000 + age, 1_600_000_000 + age))
    model = ScriptedModel()
    started = [Hermes(Home(folder / str(plugin), model.url, plugin=plugin, work=work)) for plugin in (True, False)]
    assert "search" not in started[0].faults()
    yield (*started, model)
    for process in (*started, model):
        process.close()


@pytest.fixture
def talaria(world):
    return world[0]


def served(hermes, **args):
    """A result, and the number of commands that Hermes ran for it."""
    text, commands = hermes.run(
        """
        from unittest import mock
        from tools.file_operations import ShellFileOperations as Operations
        with mock.patch.object(Operations, "_exec", autospec=True, side_effect=Operations._exec) as spy:
            result = tool("search_files", args), spy.call_count
        """,
        args=args,
    )
    return json.loads(text), commands


def without_file_order(result):
    """Stock's order of files in a content search changes from run to run."""
    if "matches_text" in result:
        files = []
        for line in result["matches_text"].split("\n"):
            files[-1].append(line) if line.startswith("  ") else files.append([line])
        result["matches_text"] = sorted(files)
    result.get("matches", []).sort(key=lambda match: (match["path"], match["line"]))
    result.get("files", []).sort()
    return result


def index_status(hermes):
    return hermes.run("call = plugin('sidecar').call; call('settled'); result = call('search.status').fields")


@pytest.mark.parametrize(
    "args",
    [
        {"pattern": "needle"},
        {"pattern": "no such text"},
        {"pattern": "needle", "path": "src"},
        {"pattern": "needle", "path": "src/"},
        {"pattern": "needle", "path": "./docs"},
        {"pattern": "needle", "path": "src/../docs"},
        {"pattern": "needle", "path": "src/wide.txt"},
        {"pattern": "needle", "path": "build"},
        {"pattern": "needle", "path": ".hidden"},
        {"pattern": "needle", "path": "src/deep/util.py", "context": 1},
        {"pattern": "needle", "path": "src/deep/util.py", "offset": 1},
        {"pattern": "needle", "path": "src/deep/util.py", "offset": 9},
        {"pattern": "needle", "path": "src", "limit": "20", "offset": -3},
        {"pattern": "needle", "file_glob": "*.py"},
        {"pattern": "needle", "file_glob": "src/*.{py,md}"},
        {"pattern": "needle", "file_glob": "!*.py"},
        {"pattern": "needle", "output_mode": "files_only"},
        {"pattern": "needle", "output_mode": "count"},
        {"pattern": "(?i)'needle'|^import"},
        {"pattern": "日本語"},
        {"pattern": 'it\'s "\\$HOME" `here` \\\\'},
        {"pattern": "", "path": "src/app.py"},
        {"pattern": "*.py", "target": "files"},
        {"pattern": "util.py", "target": "files"},
        {"pattern": "**/*.md", "target": "files", "path": "docs"},
        {"pattern": "*.nothing", "target": "files"},
        {"pattern": "TOKEN_NAME", "path": "secrets", "file_glob": "*"},
    ],
    ids=str,
)
def test_gives_stocks_result_without_a_shell(world, args):
    talaria, stock, _ = world
    result, commands = served(talaria, **args)
    assert commands == 0
    assert without_file_order(result) == without_file_order(stock.tool("search_files", **args))


@pytest.mark.parametrize(
    "args",
    [
        {"pattern": "needle", "path": "srcs"},
        {"pattern": "needle", "path": ""},
        {"pattern": "needle\\nplain"},
        {"pattern": "needle", "path": "src/app.py", "context": None},
        {"pattern": "needle", "path": "src/app.py", "context": -1},
    ],
    ids=str,
)
def test_leaves_odd_calls_to_hermes(world, args):
    talaria, stock, _ = world
    assert talaria.raw_tool("search_files", **args) == stock.raw_tool("search_files", **args)


@pytest.mark.parametrize("args", [{"pattern": "unclosed("}, {"pattern": "needle", "file_glob": "["}], ids=str)
def test_a_bad_pattern_gives_stocks_error(world, args):
    ours, stocks = (hermes.tool("search_files", **args)["error"] for hermes in world[:2])
    # The middle differs between releases of rg, and stock uses the one on the PATH.
    assert (ours[:15], ours[-20:]) == (stocks[:15], stocks[-20:])


def test_a_match_has_no_carriage_return(talaria):
    assert talaria.tool("search_files", pattern="needle", path="src/crlf.txt")["matches"][0]["content"] == "needle here"


def test_file_names_come_newest_first_as_in_stock(world):
    talaria, stock, _ = world
    args = {"pattern": "*.txt", "target": "files", "limit": 100}
    assert talaria.raw_tool("search_files", **args) == stock.raw_tool("search_files", **args)


def test_blocked_paths_and_redaction_still_fire(talaria):
    result, commands = served(talaria, pattern="TOKEN_NAME", file_glob="{.env,*.py}")
    assert commands == 0
    assert [match["path"] for match in result["matches"]] == ["./secrets/settings.py"]
    assert result["_omitted"].startswith("1 result")
    assert KEY not in json.dumps(result)
    assert "denied" in talaria.tool("search_files", pattern="TOKEN", path="secrets/.env")["error"].lower()


def test_a_repeated_search_is_still_stopped(talaria):
    results = [talaria.tool("search_files", "loop", pattern="plain") for _ in range(4)]
    assert "_warning" in results[2]
    assert results[3]["error"].startswith("BLOCKED")


def test_pages_are_honest_and_whole_json(talaria):
    pages = [talaria.tool("search_files", pattern="^hit", offset=offset) for offset in (0, 50, 100)]
    assert [(page["total_count"], page.get("truncated")) for page in pages] == [(50, True), (100, True), (120, None)]
    assert "offset=50" in pages[0]["_hint"]
    assert "truncated" not in talaria.tool("search_files", pattern="^hit", limit=120)
    assert "truncated" not in talaria.tool("search_files", pattern="*.txt", target="files", path="many", limit=40)


@pytest.mark.parametrize("pattern", ["--dry", "->"])
def test_patterns_and_names_that_look_like_syntax(talaria, pattern):
    assert talaria.tool("search_files", pattern=pattern, context=1)["matches"] == [
        {"path": "./odd/a:12:b-3-c.txt", "line": 1, "content": "before"},
        {"path": "./odd/a:12:b-3-c.txt", "line": 2, "content": "use --dry -> go"},
    ]


def test_a_bad_glob_a_pipe_and_a_huge_line(talaria, tmp_path):
    assert "glob" in talaria.tool("search_files", pattern="[", target="files")["error"]
    os.mkfifo(tmp_path / "pipe")
    assert "neither a file" in talaria.tool("search_files", pattern="x", path=str(tmp_path / "pipe"))["error"]
    (tmp_path / "huge").write_text("needle" + "x" * 50_000_000)
    [match] = talaria.tool("search_files", pattern="needle", path=str(tmp_path))["matches"]
    assert match["content"] == "needle" + "x" * 494 + " [... omitted end of long line]"


def test_each_session_searches_its_own_folder(talaria):
    talaria.tool("terminal", "in docs", command="cd docs")
    talaria.tool("terminal", "in deep", command="cd src/deep")
    assert talaria.tool("search_files", "in docs", pattern="日本語", output_mode="files_only")["files"] == ["./語.md"]


def test_a_remote_backend_is_never_answered_from_this_machine(talaria):
    result = talaria.run(
        """
        from unittest import mock
        from tools.file_operations import ShellFileOperations
        remote = mock.Mock(cwd=".")
        remote.execute = lambda command, **_: {"output": "yes" if "command -v" in command else "far.py:7:needle"}
        with mock.patch("tools.file_tools._get_file_ops", return_value=ShellFileOperations(remote)):
            result = json.loads(tool("search_files", {"pattern": "needle"}, "remote"))
        """
    )
    assert result["matches"] == [{"path": "far.py", "line": 7, "content": "needle"}]


def test_a_turn_sees_every_write_through_the_index(world, tmp_path):
    talaria, _, model = world
    tree = tmp_path / "tree"
    tree.mkdir()
    for name in "abcd":
        (tree / name).write_text("old words\n")
    os.link(tree / "a", tmp_path / "link")
    for pattern in ("first", "second"):
        talaria.tool("search_files", pattern=pattern, path=str(tree))
    folder = index_status(talaria)["folders"][0]
    if "tmpfs" in folder.get("reason", "") and not os.environ.get("CI"):
        pytest.skip(folder["reason"])

    def find(pattern):
        return call("search_files", pattern=pattern, path=str(tree), output_mode="files_only")

    def write_while_the_model_thinks(_):
        (tree / "c").write_text("from an editor\n")
        return [find("editor")]

    script = f"""
from hermes_tools import search_files
import mmap
search_files("warm", path={str(tree)!r})
with open({str(tree / "d")!r}, "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
    mapped[:6] = b"mapped"
print(search_files("mapped", path={str(tree)!r}, output_mode="files_only")["files"])
"""
    model.script(
        [find("warm")],
        [call("terminal", command=f"echo linked > {tmp_path}/link"), find("linked")],
        [call("write_file", path=str(tree / "b"), content="written")],
        [find("written")],
        write_while_the_model_thinks,
        [call("execute_code", code=script)],
    )
    talaria.turn("Search.", "turn", tool_delay=0)
    _, _, linked, _, written, edited, mapped = map(json.loads, model.tool_results())
    assert [result["files"] for result in (linked, written, edited)] == [[str(tree / name)] for name in "abc"]
    assert str(tree / "d") in mapped["output"]
    folder = index_status(talaria)["folders"][0]
    assert folder["searches"] >= 4
    assert folder["watched"] == os.path.isdir("/proc/sys/fs/inotify")


def test_serves_the_hint_searches_of_newer_hermes(talaria):
    outputs = talaria.run(
        """
        from tools.file_tools import _get_file_ops
        from unittest import mock
        hints, tool_call = plugin("lanes.search.hints"), plugin("tool_call")
        call = tool_call.ToolCall("search_files", {}, {"task_id": "hints"}, None)
        call.lane = "search"
        token = tool_call.current.set(call)
        with mock.patch.object(hints.seams.RUN_RG, "stock", lambda *_, **__: mock.Mock(stdout="stock")):
            result = [hints.run_rg(_get_file_ops("hints"), words, 50, timeout=30).stdout for words in commands]
        tool_call.current.reset(token)
        """,
        commands=[
            ["rg", "-i", "--count-matches", " --glob 'app*'", "'NEEDLE'", "'.'"],
            ["rg", "-F", "--count-matches", "", "'needle()'", "'.'"],
            [
                "rg",
                "--hidden --no-ignore",
                "--count-matches",
                " --glob '!build/**' --glob '!**/build/**'",
                "'needle (hid|ign)'",
                ".",
            ],
            ["rg", "-w", "--count-matches", "", "'needle'", "'.'"],
        ],
    )
    assert outputs == ["./src/app.py:2\n", "./src/app.py:1\n", "./.hidden/x.py:1\n", "stock"]


def test_a_search_survives_the_death_of_the_sidecar(talaria):
    os.kill(talaria.sidecar_pid(), signal.SIGKILL)
    assert talaria.tool("search_files", pattern="needle two")["total_count"] == 1


@pytest.mark.parametrize("switch", ["TALARIA_SEARCH", "TOOLRUSH_SEARCH"])
def test_a_switch_gives_the_search_back_to_hermes(talaria, switch):
    talaria.run("os.environ[switch] = 'Off'", switch=switch)
    try:
        result, commands = served(talaria, pattern=f"needle one|{switch}")
    finally:
        talaria.run("del os.environ[switch]", switch=switch)
    assert result["total_count"] == 1
    assert commands > 0
