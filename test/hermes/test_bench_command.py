"""`talaria bench`, with and without a Hermes to compare with."""

import json
import sys

from support.pair import lay_out, snapshot

FILES = {"notes.md": "alpha beta alpha\n" * 900, "src/語.py": "alpha = 1\n", "image.bin": b"\0" * 99_000}


def test_it_compares_with_stock_and_writes_nothing(make_home):
    home = make_home(plugin=False)
    lay_out(home.work, FILES)
    before = snapshot(home.work.parent)
    report = json.loads(home.talaria("bench", "--json", env={"TALARIA_HERMES_PYTHON": sys.executable}).stdout)
    results = {row["call"]: row["result"] for row in report["rows"]}
    assert report["notes"] == []
    assert results["read 100 lines"] == "100 of 900 lines of notes.md"
    assert results["search the folder"] == '50+ lines hold "alpha"'
    assert results["ls | wc -l"] == '"3", status 0'
    assert all(row[time] > 0 for row in report["rows"] for time in ("engineMs", "stockMs", "talariaMs"))
    assert snapshot(home.work.parent) == before


def test_it_still_times_the_engine_when_hermes_cannot_run(make_home):
    home = make_home(plugin=False)
    lay_out(home.work, FILES)
    done = home.talaria("bench", "src", env={"TALARIA_HERMES_PYTHON": str(home.work / "no-python")})
    assert done.returncode == 0
    assert "1 of 1 lines of 語.py" in done.stdout
    assert "Hermes did not run on" in done.stdout


def test_it_names_a_folder_that_it_cannot_use(make_home):
    home = make_home(plugin=False)
    for folder, cause in ((".", "holds no text file"), ("missing", "is not a folder")):
        done = home.talaria("bench", folder)
        assert (done.returncode, cause in done.stderr) == (2, True)
