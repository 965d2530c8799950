"""`from hermes_tools import parallel` in execute_code."""

import json
import textwrap
import threading

import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel

WATCH = """
import threading
from hermes_cli.plugins import get_plugin_manager

plugin("lifecycle").ensure_attached()
seen, lanes, meeting = [], [], threading.Barrier(3)

def before(tool_name, args, **_):
    seen.append(tool_name)
    if tool_name != "execute_code" and "meet" in str(args):
        meeting.wait(30)
    if args.get("path") == "blocked":
        return {"action": "block", "message": "not this"}

def note_lane(call, proceed):
    result = proceed()
    lanes.append([call.tool, call.lane, call.session_id])
    return result

get_plugin_manager()._hooks.setdefault("pre_tool_call", []).append(before)
plugin("lifecycle").around_tool_call.append(note_lane)
"""
PRELUDE = """import json
from hermes_tools import parallel, read_file
def read(path): return {"tool": "read_file", "args": {"path": path}}
def search(pattern, **args): return {"tool": "search_files", "args": {"pattern": pattern, **args}}
"""


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    home = Home(
        tmp_path_factory.mktemp("script"), "http://127.0.0.1:1/v1", config={"code_execution": {"max_tool_calls": 20}}
    )
    for number in range(16):
        (home.work / f"f{number}").write_text(f"text {number} 語\n")
    hermes = Hermes(home)
    hermes.run(WATCH)
    yield hermes
    hermes.close()


def execute(hermes, source, tools=("read_file", "search_files", "terminal")):
    """Each script has a session of its own, since Hermes answers a repeated read with a stub."""
    code = """
        import json, uuid
        seen.clear(); lanes.clear()
        result = json.loads(tool("execute_code", {"code": source}, uuid.uuid4().hex, enabled_tools=tools))
    """
    return hermes.run(code, source=source, tools=tools)


def value_of(hermes, expression, **options):
    result = execute(hermes, f"{PRELUDE}print(json.dumps({expression}))", **options)
    assert result["status"] == "success", result
    return json.loads(result["output"]), result["tool_calls_made"]


def test_sixteen_reads_give_what_single_reads_do_on_the_engine(hermes):
    single, _ = value_of(hermes, "[read_file(f'f{n}') for n in range(16)]")
    batched, counted = value_of(hermes, "parallel([read(f'f{n}') for n in range(16)])")
    assert (batched, counted) == (single, 16)
    assert "text 15 語" in batched[15]["content"]
    assert hermes.run("result = seen") == ["execute_code", *["read_file"] * 16]
    *items, (_, _, session) = hermes.run("result = lanes")
    assert items == [["read_file", "read", session]] * 16


def test_large_reads_run_on_the_pool(hermes):
    tasks = 'result = plugin("sidecar").call("parallel.status").fields["workerTasks"].get("readPages", 0)'
    for number in range(4):
        (hermes.home.user / f"large{number}").write_text(f"{number}\n" * 3_000_000)
    before = hermes.run(tasks)
    results, _ = value_of(hermes, "parallel([read(f'~/large{n}') for n in range(4)])")
    assert [(page["content"][:3], page["total_lines"]) for page in results] == [(f"1|{n}", 3_000_000) for n in range(4)]
    assert hermes.run(tasks) - before == 4


def test_a_batch_is_one_request(hermes):
    source = """
        import hermes_tools
        requests, send = [], hermes_tools._call
        hermes_tools._call = lambda *args: requests.append(args) or send(*args)
        print(len(parallel([read("f1"), search("text")])), len(requests))
    """
    assert execute(hermes, PRELUDE + textwrap.dedent(source))["output"] == "2 1\n"


def test_searches_and_reads_overlap(hermes):
    results, _ = value_of(hermes, "parallel([search('meet|text 3'), read('meet'), search('meet|text 1')])")
    assert [result.get("total_count") for result in results] == [1, None, 7]
    assert hermes.run("result = meeting.broken") is False


def test_hooks_and_guards_judge_each_item_and_a_failure_keeps_its_place(hermes):
    items = "[read('blocked'), read('/dev/zero'), read('none'), search('text', limit=2), read('f1')]"
    (blocked, device, missing, truncated, read), counted = value_of(hermes, f"parallel({items})")
    assert blocked == {"error": "not this"}
    assert "device" in device["error"]
    assert "not found" in missing["error"]
    assert (truncated["truncated"], "text 1" in read["content"], counted) == (True, True, 5)


def test_a_bad_batch_gives_one_error_and_runs_nothing(hermes):
    batches = """[
        [], [read('f1')] * 17, None, read('f1'), [read('f1'), 'f2'], [read('f1'), {'tool': 'read_file'}],
        [{'tool': 'read_file', 'args': 'f1'}], [{'tool': ['read_file'], 'args': {}}], [read({1})],
        [read('f1'), {'tool': 'terminal', 'args': {'command': 'ls'}}], [{'tool': 'parallel', 'args': {}}],
        [read('f1'), {'tool': 'web_search', 'args': {'query': 'not enabled'}}],
    ]"""
    errors, counted = value_of(hermes, f"[parallel(calls) for calls in {batches}]")
    assert [list(error) for error in errors] == [["error"]] * 12
    assert "cannot run 'terminal', item 1" in errors[9]["error"]
    assert (counted, hermes.run("result = seen")) == (0, ["execute_code"])


def test_every_item_counts_against_the_budget(hermes):
    calls = "[parallel([read(f'f{n}') for n in range(count)]) for count in (16, 5, 4, 1)]"
    (first, too_many, rest, spent), counted = value_of(hermes, calls)
    assert (len(first), len(rest), counted) == (16, 4, 20)
    assert too_many == {"error": "parallel() was given 5 calls, and the script has 4 left"}
    assert "limit reached" in spent["error"]


def test_a_wrong_token_runs_nothing(hermes):
    result, _ = value_of(hermes, "__import__('os').environ.update(HERMES_RPC_TOKEN='wrong') or parallel([read('f1')])")
    assert (result, hermes.run("result = seen")) == ({"error": "Unauthorized RPC request"}, ["execute_code"])


def test_the_switch_gives_one_error(hermes):
    hermes.run("import os; os.environ['TALARIA_PARALLEL'] = 'No'")
    try:
        result = value_of(hermes, "parallel([read('f1')])")
    finally:
        hermes.run("del os.environ['TALARIA_PARALLEL']")
    assert result == ({"error": "parallel() is turned off by TALARIA_PARALLEL"}, 0)


def test_a_script_keeps_its_line_numbers_and_future_imports(hermes):
    result = execute(hermes, "from __future__ import annotations\nfrom hermes_tools import parallel\n1 / 0\n")
    assert 'script.py", line 3' in result["error"]


def test_the_model_cannot_call_it_as_a_tool(hermes):
    assert "Unknown tool" in hermes.tool("parallel", calls=[])["error"]


class Tavily(ScriptedModel):
    """A web provider on loopback, which answers only when so many requests are open at once."""

    def __init__(self, requests):
        super().__init__()
        self.meeting = threading.Barrier(requests)

    def answer(self, path, request):
        self.meeting.wait(30)
        if request.get("query") == "broken":
            return 500, "application/json", "{}"
        found = [{"url": url, "raw_content": f"Text of {url}"} for url in request.get("urls", ())]
        return 200, "application/json", json.dumps({"results": found or [{"title": request["query"], "url": self.url}]})


@pytest.mark.parametrize("allows_own_pages", [True, False])
def test_web_calls_overlap_and_pass_the_check_on_addresses(tmp_path, allows_own_pages):
    web = Tavily(3 if allows_own_pages else 2)
    config = {"web": {"backend": "tavily"}, "security": {"allow_private_urls": allows_own_pages}}
    env = {"TAVILY_API_KEY": "none", "TAVILY_BASE_URL": web.url}
    hermes = Hermes(Home(tmp_path, web.url, config=config, env=env))
    (hermes.work / "note").write_text("local\n")
    pages = [f"{web.url}/page"]
    calls = [
        {"tool": "web_search", "args": {"query": "boats"}},
        {"tool": "web_extract", "args": {"urls": pages}},
        {"tool": "web_search", "args": {"query": "broken"}},
        {"tool": "read_file", "args": {"path": "note"}},
    ]
    try:
        hermes.run(WATCH)
        tools = ("web_search", "web_extract", "read_file")
        (found, extracted, failed, read), counted = value_of(hermes, f"parallel({calls!r})", tools=tools)
    finally:
        hermes.close()
        web.close()
    assert (found["data"]["web"][0]["title"], "500" in failed["error"], counted) == ("boats", True, 4)
    assert "local" in read["content"] and not web.meeting.broken
    assert (f"Text of {pages[0]}" if allows_own_pages else "Blocked: URL targets a private") in json.dumps(extracted)
