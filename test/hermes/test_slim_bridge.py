"""Every enabled tool stays within reach, and no other."""

import json

import pytest
from support.model import call
from support.providers import resets, tool_names
from support.slimming import in_context, supplied, use

pytest_plugins = ["support.stage"]

WATER = "mcp__garden__water_plants"

HOOKS = """
    from hermes_cli.plugins import get_plugin_manager
    seen = []
    def before(tool_name, args, session_id, **_):
        if session_id == owner:
            seen.append([tool_name, args])
            return {"action": "block", "message": "not today"} if tool_name == "session_search" else None
    owner = session
    get_plugin_manager()._hooks["pre_tool_call"] = [before]
"""


@pytest.fixture
def garden(stage):
    stage.connect_garden()
    yield
    stage.disconnect_garden()


def test_agent_level_tools_run_through_the_bridge_and_hooks_see_them(stage):
    stage.run(HOOKS)
    note = {"action": "add", "target": "memory", "content": "The shed key is under the pot"}
    stage.turn("Hello", [use("memory", **note), use("todo"), use("session_search", query="shed")], "Done.")
    assert sorted(stage.run("result = seen")) == [["memory", note], ["session_search", {"query": "shed"}], ["todo", {}]]
    assert "shed key" in (stage.home.path / "memories/MEMORY.md").read_text()
    assert "not today" in stage.tool_results()[2]


def test_a_subagent_is_reached_through_the_bridge_and_gets_its_own_list(stage):
    stage.run("agent(session, user_id=session)._delegate_depth = 1")
    stage.home.configure({"delegation": {"max_spawn_depth": 3}})
    stage.turn("Hello", [use("delegate_task", goal="Count the roses with skills_list")], "Twelve roses.", "Twelve.")
    parent, child, _ = stage.provider.requests
    assert {"skills_list", "use_tool"} <= set(tool_names(child))
    assert "skills_list" not in tool_names(parent)
    assert "Twelve roses." in stage.tool_results()[0]
    assert resets(stage.provider.requests[::2]) == 0


def test_a_deny_rule_holds_through_the_bridge(stage):
    stage.configure(always_include=[])
    stage.home.configure({"approvals": {"deny": ["touch *"]}})
    first = stage.turn("Hello", [use("terminal", command="touch made")], "Done.")
    assert "terminal" not in tool_names(first)
    assert "BLOCKED" in stage.tool_results()[0]
    assert not (stage.home.work / "made").exists()


def test_every_tool_is_named_listed_in_full_and_found(stage):
    first = stage.turn("Hello", [call("find_tools"), call("find_tools", query="search past conversations")], "Done.")
    enabled = stage.run("result = [tool['function']['name'] for tool in agent(session).tools]")
    assert all(name in json.dumps(first["tools"]) for name in enabled)
    catalogue, found = map(json.loads, stage.tool_results())
    assert list(catalogue["catalogue"]) == enabled
    assert "session_search" in [schema["name"] for schema in found["schemas"]]
    assert supplied(stage.turn("Use session_search", "Done.")) == []


def test_a_disabled_tool_is_neither_offered_nor_callable(stage):
    replies = [use("todo"), call("find_tools", names=["todo"]), call("find_tools")], "Done."
    first = stage.turn("Use the todo tool", *replies, disabled_toolsets=["todo"])
    assert "todo" not in json.dumps(first["tools"])
    called, named, catalogue = map(json.loads, stage.tool_results())
    assert "todo is unavailable" in called["error"]
    assert named == {"unavailable": ["todo"]}
    assert "todo" not in catalogue["catalogue"]


def test_tools_disabled_before_a_resume_leave_at_the_cost_of_one_reset(stage):
    options = stage.provider.shapes["anthropic"]
    stage.turn("Use the todo tool", [call("todo")], "Done.", **options)
    assert {"todo", "session_search"} <= in_context(stage.turn("Use session_search", "Done."))
    stage.reload()
    request = stage.turn("Hello", "Hi.", disabled_toolsets=["todo", "session_search"], **options)
    stage.turn("Thanks", "Welcome.")
    assert not {"todo", "session_search"} & in_context(request)
    assert "session_search," not in json.dumps(request["tools"])
    assert resets(stage.provider.requests) == 1
    assert stage.provider.refusals == []


def test_an_excluded_tool_is_out_of_reach_for_its_entry_point_only(stage):
    stage.configure(profiles={"cron": {"always_exclude": ["terminal"], "always_include": ["todo"]}})
    replies = [use("terminal", command="touch a"), call("terminal", command="touch b"), call("find_tools")], "Done."
    first = stage.turn("Run it in the terminal tool", *replies, platform="cron")
    assert tool_names(first) == ["todo", "find_tools", "use_tool"]
    assert ["terminal is unavailable" in result for result in stage.tool_results()] == [True, True, False]
    assert "terminal" not in json.loads(stage.tool_results()[2])["catalogue"]
    assert "terminal" in tool_names(stage.turn("Hello", "Hi.", session="-cli"))


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ({"name": "todo", "arguments": '{"todos": []}'}, '"summary"'),
        ({"name": " todo ", "todos": []}, '"summary"'),
        ({"name": "todo", "arguments": "{"}, "arguments as an object"),
        ({"arguments": {}}, "takes a tool's name"),
        ({"name": "use_tool", "arguments": {}}, "takes a tool's name"),
        ({"name": "find_tools", "arguments": {"names": "todo"}}, '"schemas"'),
    ],
)
def test_a_loosely_written_bridge_call_runs_or_is_told_why_not(stage, arguments, answer):
    stage.turn("Hello", [call("use_tool", **arguments)], "Done.")
    assert answer in stage.tool_results()[0]


def test_the_list_is_never_empty(stage):
    stage.configure(always_include=[], top_k=0)
    stage.turn("Look", [call("todo")], "Done.")
    assert tool_names(stage.turn("thanks", "Welcome.")) == ["find_tools", "use_tool"]
    assert stage.provider.refusals == []


def test_ten_turns_keep_their_bytes_through_a_reconnect_and_a_restart(stage, garden):
    stage.rank_by_default()
    topics = [
        ("Water the plants in the north bed", [use(WATER, bed="north")]),
        ("Add the pruning to my todo list", [use("todo")]),
        ("Which skills are installed?", [use("skills_list")]),
    ]
    for number in range(10):
        if number in (3, 5):
            (stage.disconnect_garden if number == 3 else stage.connect_garden)()
        if number == 7:
            stage.kill_sidecar()
            stage.wait_for_sidecar()
        prompt, calls = topics[number % 3]
        stage.turn(prompt, calls, "Done.")
    assert WATER in tool_names(stage.provider.requests[0])
    assert len({json.dumps(request["tools"]) for request in stage.provider.requests}) == 1
    assert resets(stage.provider.requests) == 0
    assert "watered north" in stage.tool_results()[-1]
    schemas = supplied(stage.provider.requests[-1])
    assert len(schemas) == len(set(schemas)) > 0


def test_a_tool_whose_server_has_gone_is_plainly_unavailable(stage, garden):
    stage.turn("Hello", "Hi.")
    stage.turn(f"Use {WATER}", [use(WATER, bed="north")], "Done.")
    stage.disconnect_garden()
    stage.turn("Again", [use(WATER, bed="south")], [call(WATER, bed="east")], "It is gone.")
    assert [f"{WATER} is unavailable" in result for result in stage.tool_results()] == [False, True, True]
    assert stage.provider.refusals == []
    assert resets(stage.provider.requests) == 0


def test_schemas_that_hermes_defers_are_supplied_and_run_with_no_search(stage, garden):
    stage.home.configure({"tools": {"tool_search": {"enabled": "on"}}})
    stage.run(HOOKS)
    acidity = "mcp__garden__soil_acidity"
    assert acidity in tool_names(stage.turn(f"Use {acidity}", [call(acidity, bed="north")], "Done."))
    assert stage.run("result = name in agent(session).valid_tool_names", name=acidity) is False
    calls = [use(WATER, bed="a")], [call(WATER, bed="b")], [call("tool_call", name=WATER, arguments={"bed": "c"})]
    assert supplied(stage.turn(f"Use {WATER}", *calls, "Done.")) == [WATER]
    assert [name for name, _ in stage.run("result = seen")] == [acidity, WATER, WATER, WATER]
    assert all(f"watered {bed}" in result for bed, result in zip("abc", stage.tool_results()[1:], strict=True))
    assert stage.provider.refusals == []
    assert resets(stage.provider.requests) == 0


def test_what_newer_hermes_adds_to_its_tool_search_stays_in_reach(stage, garden):
    stage.home.configure({"tools": {"tool_search": {"enabled": "on"}}})
    stage.run(
        """
        from tools.registry import registry
        schema = {"name": "manage_connections", "description": "Link accounts.", "parameters": {"type": "object"}}
        registry.register(name="manage_connections", toolset="accounts", schema=schema, handler=lambda *_, **__: "{}")
        """
    )
    try:
        listed = call("tool_call", calls=[{"name": WATER, "arguments": {"bed": "a"}}])
        request = stage.turn("Use tool_search", [listed], [use("connectors__mail__SEND", to="me")], "Done.")
    finally:
        stage.run("registry.deregister('manage_connections')")
    assert "tool_search" in in_context(request)
    watered, hosted = stage.tool_results()
    assert "watered a" in watered
    # This release has no hosted tools, so the answer is that of its own `tool_call`.
    assert "'connectors__mail__SEND' is not a deferrable tool" in hosted
    assert stage.provider.refusals == []


def test_the_background_review_shares_the_prefix_and_gets_its_own_tools(stage):
    stage.turn("Hello", "Hi.")
    stage.turn("Use the todo tool", "Done.")
    stage.provider.script([use("memory", action="add", target="user", content="Grows roses")], "Saved.")
    stage.run(
        """
        from agent.background_review import _run_review_in_thread
        _run_review_in_thread(agent(session), list(histories[session]), "Review the conversation.")
        """
    )
    assert resets(stage.provider.requests) == 0
    assert {"memory", "skill_manage", "skill_view"} <= set(supplied(stage.provider.requests[-1]))
    assert "Grows roses" in (stage.home.path / "memories/USER.md").read_text()
    del stage.provider.requests[2:]
    assert supplied(stage.turn("Thanks", "Welcome.")) == ["todo"]
    assert resets(stage.provider.requests) == 0
