"""read_file, write_file and patch, with and without the plugin. docs/files.md lists each difference seen here."""

import random
import re
import zipfile
from pathlib import Path

import pytest
from support.pair import Pair, snapshot

NUMBERED = "".join(f"line {number}\n" for number in range(1, 3001))
BOM = "\ufeff"
KEY = "sk-" + "a1B2c3D4" * 5


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    pair = Pair(tmp_path_factory.mktemp("parity"))
    assert not {"guards", "read", "write"} & set(pair.talaria.faults())
    yield pair
    pair.close()


def same_but_for_the_phantom_line(pair, **args):
    stock, talaria = pair.call("read_file", **args)
    if "content" in stock and "truncated_by" not in stock:
        stock["content"] = re.sub(r"(^|\n)\d+\|\Z", "", stock["content"])
    assert talaria == stock
    return talaria


@pytest.mark.parametrize(
    ("content", "args"),
    [
        (NUMBERED, {}),
        (NUMBERED, {"offset": 2990, "limit": 50}),
        (NUMBERED, {"offset": 2901, "limit": 100}),
        (NUMBERED, {"offset": 9000}),
        (NUMBERED, {"offset": -4, "limit": 0}),
        (NUMBERED, {"offset": "7", "limit": 99_999}),
        (NUMBERED * 40, {"offset": 70_000, "limit": 300}),
        ("", {}),
        ("\n\n\n", {}),
        ("one\r\ntwo\r\n", {}),
        ("one\rtwo\rthree\n", {}),
        (f"{BOM}one\r\ntwo\r\n", {}),
        (f"{BOM}one\n{BOM}two\n", {"offset": 2}),
        ("a" * 999 + "語 text\n", {}),
        ("a\n" * 32_767 + "😀 across the chunk edge\n", {"offset": 32_768}),
        ("form\x0cfeed \u2028 next\x85\n", {}),
        ("\x1b[31mred\x1b[0m \x1b]0;title\x07bell\x07\n\x1b]0;alone\x07\nlast\n", {}),
        ("".join(c * n + "\n" for c in "a語😀" for n in (1999, 2000, 2001, 2003, 9000)), {}),
        (("x" * 1500 + "\n") * 200, {}),
        (f"key = {KEY}\nAuthorization: Bearer abcdefghijklmnopqrstuvwxyz\n", {}),
        (b"caf\xe9 \xff\xfe \xe8\xaa\nnext\n", {}),
        (b"text\n" * 3000 + b"one \0 later\n", {"offset": 2999}),
        (b"\x01\x02\x03\x04" * 500, {}),
        (bytes(range(256)) * 8, {}),
        ("unmarked\n".encode("utf-16-le"), {}),
        ("wide\n".encode("utf-32"), {}),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_reads_a_file(pair, content, args):
    pair.reset({"file.txt": content})
    same_but_for_the_phantom_line(pair, path="file.txt", **args)


@pytest.mark.parametrize(
    "path",
    [
        "{root}/work/sub/a.txt",
        "sub/../sub/./a.txt",
        "it's a $name *.txt",
        "語/ü.txt",
        "link.txt",
        "linked/a.txt",
        "~/../work/sub/a.txt",
        "dangling.txt",
        "sub/missing.txt",
        "sub/a.txt/below",
        "sub",
        "",
        "picture.png",
        "picture.ico",
        "archive.zip",
        "report.docx",
        "notes.ipynb",
        "/dev/zero",
        "/proc/self/environ",
        ".env",
        "env-link.txt",
        "{root}/hermes/auth.json",
        "{root}/hermes/skills/.hub/index-cache/x",
    ],
)
def test_reads_a_path(pair, path, tmp_path):
    with zipfile.ZipFile(tmp_path / "docx", "w") as document:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        document.writestr(
            "word/document.xml", f'<document xmlns="{space}"><body><p><r><t>Hi</t></r></p></body></document>'
        )
    text = dict.fromkeys(
        ("sub/a.txt", "it's a $name *.txt", "語/ü.txt", ".env", "picture.png", "picture.ico"), "text\n"
    )
    links = {"link.txt": "sub/a.txt", "linked": "sub", "dangling.txt": "nowhere", "env-link.txt": ".env"}
    others = {
        "archive.zip": b"PK",
        "report.docx": (tmp_path / "docx").read_bytes(),
        "notes.ipynb": '{"cells": [{"cell_type": "code", "source": ["print(1)"]}]}',
    }
    pair.reset({**text, **others, **{name: Path(target) for name, target in links.items()}})
    same_but_for_the_phantom_line(pair, path=path)


@pytest.mark.parametrize(
    ("content", "offset"), [(b"text\n" * 300 + b"a \0 b\n", 299), (b"text\n", 10**30)], ids=["nul", "far"]
)
def test_leaves_to_hermes_what_the_engine_refuses(pair, content, offset):
    pair.reset({"file.txt": content})
    assert "content" in pair.same("read_file", path="file.txt", offset=offset)


def test_stock_adds_a_phantom_last_line(pair):
    pair.reset({"file.txt": "p\nq\n"})
    stock, talaria = pair.call("read_file", path="file.txt")
    assert (stock["content"], talaria["content"]) == ("1|p\n2|q\n3|", "1|p\n2|q")


def test_stock_does_not_count_a_last_line_without_a_newline(pair):
    pair.reset({"file.txt": "p\nq\nr"})
    stock, talaria = pair.call("read_file", path="file.txt", limit=2)
    assert (stock["total_lines"], stock["truncated"]) == (2, False)
    assert (talaria["total_lines"], talaria["truncated"]) == (3, True)
    assert talaria["hint"] == "Use offset=3 to continue reading (showing 1-2 of 3 lines)"
    assert pair.call("read_file", path="file.txt", offset=3)[1]["content"] == "3|r"


def test_stock_takes_utf16_for_binary(pair):
    pair.reset({"file.txt": f"{BOM}one\r\ntwo\r\n".encode("utf-16-le")})
    stock, talaria = pair.call("read_file", path="file.txt")
    assert stock["is_binary"]
    assert (talaria["content"], talaria["total_lines"]) == ("1|one\r\n2|two\r", 2)


EXISTING = {
    "plain.txt": "old\n",
    "empty.txt": "",
    "windows.txt": f"{BOM}one\r\ntwo\r\n",
    "windows.py": f"{BOM}one = 1\r\ntwo = 2\r\n",
    "late-crlf.txt": "x" * 5000 + "\r\n",
    "run.sh": ("#!/bin/sh\necho one\n", 0o755),
    "setgid.txt": ("one\n", 0o2750),
    "read-only.txt": ("one\n", 0o444),
    "latin.txt": b"caf\xe9\none\n",
    "code.py": "def f():\n    return 1\n\n\ndef g():\n    return 1\n",
    "broken.py": "def f(:\n    one\n",
    "code.js": "const one = 1;\n",
    "data.json": '{"one": 1}\n',
    "big.txt": NUMBERED * 3 + "one\n",
    "sub/it's.txt": "one\n",
    "link.txt": Path("plain.txt"),
    "linked": Path("sub"),
    "dangling.txt": Path("nowhere.txt"),
    "keys": Path("../user/.ssh"),
}


def same_change(pair, name, **args):
    pair.reset(EXISTING)
    result = pair.same(name, **args)
    assert snapshot(pair.talaria.work) == snapshot(pair.stock.work)
    return result


@pytest.mark.parametrize("path", [*EXISTING, "new.txt", "a/b/c/new.py", "語 $x/-n.md", "-n", "linked/new.txt", "a\nb"])
def test_writes_to_a_path(pair, path):
    pair.reset(EXISTING)
    pair.same("write_file", path=path, content="1\n")
    # Onto a folder, Hermes's `mv` leaves its temporary file inside, under a random name.
    trees = [re.sub(r"hermes-tmp\.\w+", "", repr(sorted(snapshot(hermes.work).items()))) for hermes in pair]
    assert trees[1] == trees[0]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("plain.txt", ""),
        ("plain.txt", "no newline"),
        ("plain.txt", "nul \0 'quotes' $HOME `id` \\n 😀\r\n"),
        ("plain.txt", "1|looks\n2|like a read\n"),
        ("plain.txt", NUMBERED * 30),
        ("windows.txt", f"{BOM}mixed\r\nends\n"),
        ("code.py", "def f(:\n"),
        ("broken.py", "def f(:\n    two\n"),
        ("data.json", "{not json"),
        ("new.yaml", "a: [1\n"),
        ("new.toml", "a = 1\n"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_writes_content(pair, path, content):
    same_change(pair, "write_file", path=path, content=content)


@pytest.mark.parametrize(
    "path", ["keys/id_rsa", "~/.netrc", "{root}/hermes/.env", "{root}/hermes/config.yaml", "{root}/hermes/mcp-tokens/a"]
)
def test_refuses_the_same_writes(pair, path):
    assert "error" in same_change(pair, "write_file", path=path, content="a: 1\n")
    assert "error" in same_change(pair, "patch", path=path, old_string="model", new_string="other")


@pytest.mark.parametrize("path", ["plain.txt/below.txt", "x" * 300])
def test_fails_the_same_writes(pair, path):
    pair.reset(EXISTING)
    results = pair.call("write_file", path=path, content="new\n")
    # The shell's messages name a line of its script and a random temporary file.
    errors = [re.sub(r"\S*bash: line \d+|hermes-tmp\.\w+", "", result["error"]) for result in results]
    assert errors[1] == errors[0]
    assert snapshot(pair.talaria.work) == snapshot(pair.stock.work)


@pytest.mark.parametrize("path", [*EXISTING, "missing.txt"])
def test_patches_a_path(pair, path):
    same_change(pair, "patch", path=path, old_string="one", new_string="uno")


@pytest.mark.parametrize(
    ("path", "old", "new", "everywhere"),
    [
        ("code.py", "return 1", "return 2", False),
        ("code.py", "return 1", "return 2", True),
        ("code.py", "def f():\n  return 1", "def f():\n  return 3", False),
        ("code.py", "def g():", "def g(:", False),
        ("code.py", "nothing like it", "x", False),
        ("code.js", "= 1", "= = 1", False),
        ("data.json", "1}", "1", False),
        ("windows.txt", "one\ntwo", "1\n2\n3", False),
        ("link.txt", "old\n", "", False),
    ],
)
def test_patches_text(pair, path, old, new, everywhere):
    same_change(pair, "patch", path=path, old_string=old, new_string=new, replace_all=everywhere)


@pytest.mark.parametrize(
    "body",
    [
        "*** Update File: code.py\n@@\n def g():\n-    return 1\n+    return 2",
        "*** Update File: windows.txt\n@@\n-one\n+uno\n*** Update File: windows.txt\n@@\n-two\n+dos",
        "*** Update File: big.txt\n@@\n-one\n+uno",
        "*** Update File: link.txt\n@@\n-old\n+new",
        "*** Update File: missing.txt\n@@\n-old\n+new",
        "*** Add File: new/deep.txt\n+hello\n*** Delete File: plain.txt\n*** Move File: run.sh -> sub/run.sh",
        "*** Add File: keys/authorized_keys\n+key",
        "*** Add File: ../outside.txt\n+no",
    ],
)
def test_applies_a_patch_of_several_files(pair, body):
    same_change(pair, "patch", mode="patch", patch=f"*** Begin Patch\n{body}\n*** End Patch")


def test_a_random_session_gives_the_same_results_and_files(pair):
    pair.reset({})
    pick = random.Random(1).choice
    for step in range(60):
        path = pick(("a.txt", "b.py", "sub/c.md", "{root}/work/a.txt"))
        lines = [pick(("x = 1", "", "# 語😀", f"y{step} = 2", "    ")) for _ in range(pick((1, 4, 700)))]
        tool = pick(("read_file", "read_file", "write_file", "patch"))
        if tool == "read_file":
            same_but_for_the_phantom_line(pair, path=path, offset=pick((1, 3)), limit=pick((2, 500)))
        elif tool == "write_file":
            pair.same(tool, path=path, content="".join(line + pick(("\n", "\r\n")) for line in lines))
        else:
            pair.same(tool, path=path, old_string="x = 1", new_string=f"x = {step}", replace_all=pick((True, False)))
    assert snapshot(pair.talaria.work) == snapshot(pair.stock.work)
