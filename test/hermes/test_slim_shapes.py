"""Slimming on the wire, in each provider's format."""

import json

import pytest
from support.model import call
from support.providers import CACHE_READ, CACHE_WRITE, referenced_tools, resets, tool_names, tools_of
from support.slimming import supplied, use

pytest_plugins = ["support.stage"]

SHAPES = ["chat", "anthropic", "responses", "bedrock"]
PIXEL = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
TODO = {"todos": [{"id": "1", "content": "prune the roses", "status": "pending"}]}

REWRITER = """
    from hermes_cli.plugins import get_plugin_manager
    def rewrite(request, session_id, **_):
        if session_id != owner:
            return None
        holder = request.get("toolConfig", request)
        holder.update(changes)
        holder["tools"] += extra_tools
        return {"request": request}
    owner = session
    get_plugin_manager()._middleware["llm_request"] = [rewrite]
"""


@pytest.mark.parametrize("shape", SHAPES)
def test_requests_only_grow_while_unlisted_tools_are_called(stage, shape):
    options = stage.provider.shapes[shape]
    first = stage.turn("Hello", "Hi.", **options)
    assert "todo" not in tool_names(first)
    assert supplied(stage.turn("Use the todo tool for this", [use("todo", **TODO)], "Noted.")) == ["todo"]
    stage.reload()
    stage.turn("And then?", [call("find_tools", names=["skills_list"])], [call("skills_list")], "None.", **options)
    stage.turn("Thanks", "Welcome.")
    stage.turn("Bye", "Bye.")

    assert stage.provider.refusals == []
    assert resets(stage.provider.requests) == 0
    todo, found, skills = map(json.loads, stage.tool_results())
    assert todo["todos"][0]["content"] == "prune the roses"
    assert [schema["name"] for schema in found["schemas"]] == ["skills_list"]
    assert skills["success"]
    stored = stage.run("result = agent(session)._session_db.get_messages_as_conversation(session)")
    assert referenced_tools(stored) == ["todo", "find_tools", "skills_list"]
    assert "tool-schemas" not in json.dumps(stored)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_message_with_an_image_gets_its_schemas(stage, shape):
    stage.home.configure({"model": {"supports_vision": True}})
    stage.turn("Hello", "Hi.", **stage.provider.shapes[shape])
    parts = [{"type": "text", "text": "Put this in the todo tool"}, {"type": "image_url", "image_url": {"url": PIXEL}}]
    request = stage.turn(parts, "Done.")
    assert supplied(request) == ["todo"]
    assert "image" in json.dumps(request.get("messages", request.get("input"))[-1])
    for _ in range(2):
        stage.turn("Thanks", "Welcome.")
    assert resets(stage.provider.requests) == 0
    assert "tool-schemas" not in json.dumps(stage.result["messages"])


@pytest.mark.parametrize(
    ("shape", "changes", "server_tool"),
    [
        ("chat", {"tool_choice": {"type": "function", "function": {"name": "clarify"}}}, {"type": "web_search"}),
        ("anthropic", {"tool_choice": {"type": "tool", "name": "clarify"}}, {"type": "bash_20250124", "name": "bash"}),
        ("responses", {"tool_choice": {"type": "function", "name": "clarify"}}, {"type": "web_search"}),
        ("bedrock", {"toolChoice": {"tool": {"name": "clarify"}}}, {"systemTool": {"name": "nova_grounding"}}),
    ],
)
def test_another_plugins_forced_choice_and_server_tool_survive(stage, shape, changes, server_tool):
    stage.run(REWRITER, changes=changes, extra_tools=[server_tool])
    request = stage.turn("Hello", "Hi.", **stage.provider.shapes[shape])
    assert changes.items() <= request.get("toolConfig", request).items()
    assert server_tool in tools_of(request)
    assert tool_names(request).count("clarify") == 1
    assert "todo" not in tool_names(request)


def test_a_choice_forced_by_the_settings_is_listed(stage):
    overrides = {"tool_choice": {"type": "function", "function": {"name": "session_search"}}}
    assert "session_search" in tool_names(stage.turn("Hello", "Hi.", request_overrides=overrides))


def test_cache_markers_stay_at_the_ends_of_the_messages(stage):
    stage.turn("Hello", "Hi.", **stage.provider.shapes["anthropic"])
    request = stage.turn("Use the todo tool", "Done.")
    last = request["messages"][-1]["content"][-1]
    assert last["text"].endswith("</tool-schemas>")
    assert last["cache_control"] == request["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert json.dumps(request).count("cache_control") == 4


def test_a_marker_on_the_last_tool_moves_to_the_last_listed(stage):
    stage.run(
        """
        marked = agent(session, **options)
        marked.tools = [*marked.tools[:-1], {**marked.tools[-1], "cache_control": {"type": "ephemeral"}}]
        """,
        options=stage.provider.shapes["anthropic"],
    )
    tools = stage.turn("Hello", "Hi.")["tools"]
    assert [tool["name"] for tool in tools if "cache_control" in tool] == [tools[-1]["name"]] == ["use_tool"]


def test_oauth_names_reach_the_real_tool(stage):
    stage.run("agent(session, **options)._is_anthropic_oauth = True", options=stage.provider.shapes["anthropic"])
    replies = [call("mcp__find_tools", names=["todo"])], [call("mcp__use_tool", name="todo", arguments=TODO)], "Done."
    assert "mcp__use_tool" in tool_names(stage.turn("Hello", *replies))
    assert "prune the roses" in stage.tool_results()[1]
    assert stage.provider.refusals == []


def test_signed_thinking_is_accepted_through_five_turns_and_a_resume(stage):
    options = stage.provider.shapes["anthropic"]
    stage.turn("Hello", "Hi.", **options)
    stage.turn("Use the todo tool", [use("todo", **TODO)], "Noted.")
    stage.turn("Thanks", "Welcome.")
    stage.reload()
    stage.turn("Now use skills_list", [call("skills_list")], "None.", **options)
    stage.turn("Bye", "Bye.")
    assert stage.provider.refusals == []
    assert stage.provider.signatures_checked == len(stage.provider.requests) - 1


def test_a_signature_that_the_provider_refuses_is_not_sent_again(stage):
    stage.turn("Hello", "Hi.", **stage.provider.shapes["anthropic"])
    stage.run("agent(session).ephemeral_system_prompt = 'Hermes itself has changed the prefix.'")
    stage.turn("And now?", "Fine.")
    assert len(stage.provider.refusals) == 1


def test_the_provider_defers_and_loads_by_reference(stage):
    stage.configure(mode="provider")
    stage.connect_garden()
    acidity = "mcp__garden__soil_acidity"
    replies = [call("find_tools", names=[acidity])], [call(acidity, bed="north")], "6.5."
    first = stage.turn("Hello", *replies, **stage.provider.shapes["anthropic"])
    deferred = {tool["name"] for tool in first["tools"] if tool.get("defer_loading")}
    assert {"todo", acidity} <= deferred
    assert not deferred & {"terminal", "find_tools"}
    assert "pH 6.5" in stage.tool_results()[1]
    stage.disconnect_garden()
    last = stage.turn("Thanks", "Welcome.")
    assert last["messages"][2]["content"][0]["content"] == [{"type": "tool_reference", "tool_name": acidity}]
    assert referenced_tools(last["messages"]) == ["find_tools", acidity, acidity]
    assert stage.provider.refusals == []
    assert resets(stage.provider.requests) == 0


def test_a_provider_that_cannot_defer_gets_the_fixed_list(stage):
    stage.configure(mode="provider")
    request = stage.turn("Hello", "Hi.")
    assert "todo" not in tool_names(request)
    assert "defer_loading" not in json.dumps(request)


def test_status_splits_the_prompt_and_gives_the_providers_figures(stage):
    request = stage.turn("Hello " * 400, "Hi.", **stage.provider.shapes["anthropic"])
    status = stage.chat("status").replace(",", "")
    tokens = {part: int(status.split(f"  {part}: ")[1].split()[0]) for part in ("tools", "system", "history")}
    assert tokens["tools"] == pytest.approx(len(json.dumps(request["tools"])) / 4, rel=0.1)
    assert tokens["system"] == pytest.approx(len(request["system"][0]["text"]) / 4, abs=1)
    assert tokens["history"] == 600
    assert f"counted: {CACHE_READ} read from the cache {CACHE_WRITE} written to it 3 uncached" in status


@pytest.mark.parametrize("shape", ["chat", "anthropic", "responses"])
def test_a_summary_at_the_iteration_limit_keeps_a_large_file_out(stage, shape):
    stage.home.configure({"talaria": {"memory": {"enabled": True}}})
    file = stage.home.path / "memories/MEMORY.md"
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n§\n".join(f"Drawer {number} holds string and sealing wax" for number in range(120)))
    try:
        stage.provider.script([call("read_file", path=str(file.with_name("absent")))], "A summary.")
        stage.hermes.turn("Hello", stage.session, max_iterations=1, **stage.provider.shapes[shape])
    finally:
        file.unlink()
    summary = json.dumps(stage.provider.requests[-1])
    assert "maximum number of tool-calling iterations" in summary
    assert (summary.count("MEMORY.md is not shown"), "sealing wax" in summary) == (1, False)
