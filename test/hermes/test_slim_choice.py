"""What gets listed and supplied: modes, settings, faults, records and the chat command."""

import json
import os
import signal
import sqlite3

import pytest
from support.hermes import Hermes, Home
from support.model import call
from support.providers import resets, tool_names
from support.slimming import CONFIG, in_context, supplied, use

pytest_plugins = ["support.stage"]

ALWAYS = {"terminal", "read_file", "write_file", "patch", "search_files", "find_tools", "use_tool"}
# Hermes offers these only to a gateway, or with a provider's key.
SCHEDULER_AND_IMAGES = """
    import model_tools
    from tools.registry import registry
    both = [{"type": "function", "function": registry.get_entry(name).schema} for name in ("cronjob", "image_generate")]
    agent(session, user_id=session).tools = [*agent(session).tools, *both]
"""
NO_TOOL_PROMPTS = [
    *("Hello", "Thanks, that was it", "Good morning!", "How are you?", "What is 17 times 3?", "Tell me a joke"),
    *("Why is the sky blue?", "Who wrote Middlemarch?", "What does ubiquitous mean?", "Good night", "Haha, nice"),
    *("What is the capital of Peru?", "Is a tomato a fruit?", "How many legs has a spider?", "你好", "Спасибо"),
    *("Explain inflation simply", "Give me a rhyme for orange", "Never mind", "When did Rome fall?"),
]


def is_stock(stage, request):
    return request["tools"] == stage.run("result = agent(session).tools") and not supplied(request)


def records(stage, query):
    stage.run("plugin('sidecar').call('settled')")
    with sqlite3.connect(stage.home.path / "talaria/talaria.db") as database:
        return [row[0] for row in database.execute(query, [stage.session])]


@pytest.mark.parametrize("answer", ["yes do it", "2", "好"])
def test_an_accepted_offer_gets_its_tool(stage, answer):
    stage.rank_by_default()
    stage.run(SCHEDULER_AND_IMAGES)
    stage.turn("I keep missing my vitamins", "I could 1. leave it, or 2. schedule a daily reminder for you. Shall I?")
    assert "cronjob" in in_context(stage.turn(answer, "Done."))


def test_another_image_needs_no_search(stage):
    stage.rank_by_default()
    stage.run(SCHEDULER_AND_IMAGES)
    stage.turn("Hello", [use("image_generate", prompt="")], "Here it is.")
    assert "image_generate" in in_context(stage.turn("another", "Done."))


@pytest.mark.parametrize("prompt", ["画一只猫", "нарисуй кота", "vẽ con mèo"])
def test_the_image_tool_is_listed_or_named_in_any_language(stage, prompt):
    stage.rank_by_default()
    stage.run(SCHEDULER_AND_IMAGES)
    assert "image_generate" in json.dumps(stage.turn(prompt, "Done.")["tools"])


def test_prompts_that_need_no_tool_add_none(stage):
    stage.rank_by_default()
    for prompt in NO_TOOL_PROMPTS:
        assert in_context(stage.turn(prompt, "Right.")) == ALWAYS, prompt


def test_a_users_habit_is_listed_for_that_user_alone(stage):
    stage.rank_by_default()
    for number in range(3):
        stage.turn("Hello", [use("skills_list")], "Hi.", session=str(number))
    assert "skills_list" in tool_names(stage.turn("Hello", "Hi."))
    assert "skills_list" not in tool_names(stage.turn("Hello", "Hi.", session="-other", user_id="another"))


def test_a_tool_that_is_plainly_asked_for_is_in_the_first_request(stage):
    stage.rank_by_default()
    assert "session_search" in tool_names(stage.turn("Search our past conversations for the roses", "Done."))


def test_an_alias_finds_its_tool(stage):
    stage.rank_by_default()
    stage.configure(aliases={"zorblat": ["todo"]})
    assert "todo" in tool_names(stage.turn("zorblat", "Done."))


def test_per_turn_mode_chooses_afresh(stage):
    stage.configure(mode="per_turn")
    first = stage.turn("Use the todo tool", [call("todo")], "Done.", **stage.provider.shapes["anthropic"])
    second = stage.turn("Use skills_list", "Done.")
    assert set(tool_names(first)) == {*ALWAYS, "todo"}
    assert set(tool_names(second)) == {*ALWAYS, "skills_list"}
    assert supplied(second) == stage.provider.refusals == []


def test_compact_mode_gives_a_line_for_each_tool_and_schemas_on_request(stage):
    stage.configure(mode="compact")
    first = stage.turn("Use the todo tool", [call("find_tools", names=["todo"])], [use("todo")], "Done.")
    assert "\ntodo: Manage your task list" in first["tools"][-2]["function"]["description"]
    assert in_context(stage.turn("Use skills_list", "Done.")) == ALWAYS
    assert '"summary"' in stage.tool_results()[1]


@pytest.mark.parametrize(
    "settings",
    [
        {"enabled": False},
        {"profiles": {"CLI": {"enabled": False}}},
        {"min_total_tools": 500},
        {"min_total_tokens": 100_000},
        {"min_reduction_percent": 99},
        {"top_k": "many"},
    ],
)
def test_hermes_keeps_its_list(stage, settings):
    stage.configure(**settings)
    assert is_stock(stage, stage.turn("Hello", "Hi."))


def test_a_dry_run_changes_nothing_and_logs_what_it_would_do(stage):
    stage.configure(dry_run=True)
    stage.turn("Hello, canary", "Hi.")
    assert is_stock(stage, stage.turn("Use the todo tool, canary", "Done."))
    logged = records(stage, "SELECT decision FROM slim_decisions WHERE decision ->> 'session' = ?")
    assert [(entry["outcome"], entry["supplied"]) for entry in map(json.loads, logged)] == [
        ("dry_run", []),
        ("dry_run", ["todo"]),
    ]
    first, second = records(stage, "SELECT wouldSaveTokens FROM slim_requests WHERE session = ?")
    assert first > second > 0
    for file in (stage.home.path / "talaria").rglob("*"):
        assert file.is_dir() or b"canary" not in file.read_bytes()
        assert file.stat().st_mode & 0o077 == 0


def test_the_decision_log_can_be_turned_off(stage):
    stage.configure(log_decisions=False)
    stage.turn("Hello", "Hi.")
    assert records(stage, "SELECT id FROM slim_decisions WHERE decision ->> 'session' = ?") == []
    assert records(stage, "SELECT savedTokens FROM slim_requests WHERE session = ?")[0] > 0


def test_the_lanes_switch_stops_additions_but_not_replay_or_the_bridge(stage):
    stage.turn("Hello", "Hi.")
    stage.turn("Use the todo tool", "Done.")
    stage.configure(enabled=False)
    request = stage.turn("Use skills_list", [call("find_tools", query="list skills")], [use("skills_list")], "Done.")
    assert supplied(request) == ["todo"]
    assert all("skills" in result for result in stage.tool_results())
    assert resets(stage.provider.requests) == 0


def test_with_the_sidecar_down_a_conversation_goes_on_and_a_new_one_keeps_full_tools(stage):
    stage.turn("Hello", "Hi.", session="-old")
    stage.turn("Use the todo tool", "Done.", session="-old")
    with stage.sidecar_down():
        stage.run("del agents[session + '-old']")
        searches = [call("find_tools", query="skills"), call("find_tools", names=["skills_list"])]
        stage.turn("Use skills_list", searches, [use("skills_list")], "Done.", session="-old")
        assert all("skills" in result for result in stage.tool_results())
        assert resets(stage.provider.requests) == 0
        stage.provider.clear()
        stage.turn("Hello", "Hi.")
    assert is_stock(stage, stage.turn("Use the todo tool", "Done."))
    assert resets(stage.provider.requests) == 0


def test_a_frozen_sidecar_misses_the_deadline(stage):
    stage.configure(deadline_ms=50)
    pid = stage.hermes.sidecar_pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        request = stage.turn("Hello", "Hi.")
    finally:
        os.kill(pid, signal.SIGCONT)
        stage.wait_for_sidecar()
    assert is_stock(stage, request)


def test_a_journal_that_cannot_be_written_is_held_in_memory(stage):
    stage.turn("Hello", "Hi.", session="-before")
    folder = stage.home.path / "talaria/journal"
    aside = folder.rename(folder.with_name("aside"))
    folder.write_text("")
    try:
        requests = [stage.turn("Hello", "Hi."), stage.turn("Use the todo tool", "Done.")]
        assert not is_stock(stage, requests[0]) and resets(requests) == 0
    finally:
        folder.unlink()
        aside.rename(folder)


def test_a_conversation_resumed_without_talaria_resets_once_and_is_never_refused(stage):
    options = stage.provider.shapes["anthropic"]
    stage.turn("Hello", "Hi.", **options)
    stage.turn("Use the todo tool", [use("todo")], "Done.")
    for env in ({"TALARIA": "0"}, {}):
        resumed = Hermes(stage.home, env)
        try:
            for _ in range(2):
                assert "use_tool" not in tool_names(stage.turn("Go on", "Going.", hermes=resumed, **options))
        finally:
            resumed.close()
    assert stage.provider.refusals == []
    assert resets(stage.provider.requests) == 1


def test_the_command_line_slims_replays_and_resumes_after_an_uninstall(stage, tmp_path):
    home = Home(tmp_path, stage.provider.url, config=CONFIG)

    def say(prompt, *replies, resume=("--continue",)):
        stage.provider.script(*replies)
        home.command("hermes", "chat", "--quiet", "--query", prompt, *resume).check_returncode()
        return stage.provider.requests[-1]

    say("Hello", "Hi.", resume=())
    assert supplied(say("Use the todo tool", [use("todo")], "Done.")) == ["todo"]
    assert resets(stage.provider.requests) == 0
    home.talaria("uninstall").check_returncode()
    last = say("Go on", "Going.")
    assert "todo" in tool_names(last)
    assert [message["content"] for message in last["messages"] if message["role"] == "user"][1] == "Use the todo tool"
    assert stage.provider.refusals == []


def test_only_the_owner_changes_dry_run_from_chat(stage):
    stage.configure(profiles={"cli": {"dry_run": False}})
    assert "Only the owner" in stage.chat("dry-run on", owner=False)
    assert "dry_run" not in stage.config()["talaria"]["slim"]
    assert "Dry run is on" in stage.chat("dry-run ON")
    assert is_stock(stage, stage.turn("Hello", "Hi."))
    assert "as a dry run" in stage.chat("status")
    stage.chat("dry-run off")
    assert "use_tool" in tool_names(stage.turn("Hello", "Hi.", session="-next"))


def test_chat_tries_a_prompt_and_shows_others_only_their_own_conversation(stage):
    stage.turn("Hello", "Hi.")
    assert "  todo (1.00)" in stage.chat("select use the todo tool")
    assert "recorded requests" in stage.chat("status")
    assert stage.chat("status", owner=False, session="theirs").endswith("has made no request yet.")


def check_exclusion(stage, excluded):
    stage.turn("Hello", [call("terminal", command="touch ran"), call("skills_list")], "Hi.")
    refused, served = stage.tool_results()
    assert "terminal is unavailable" in refused and "skills" in served
    assert not (stage.home.work / "ran").exists()
    offered = tool_names({"tools": stage.run("result = agent(session).tools")})
    assert set(offered) - set(tool_names(stage.provider.requests[0])) == excluded


def test_an_exclusion_holds_while_the_sidecar_is_down_and_costs_no_reset_when_it_is_back(stage):
    stage.wait_for_sidecar()
    stage.configure(always_exclude=" Todo", profiles={"CLI": {"disabled_toolsets": ["terminal"]}})
    with stage.sidecar_down():
        check_exclusion(stage, {"todo", "terminal", "process"})
    stage.reload()
    assert "todo" not in tool_names(stage.turn("Use the todo tool", "I cannot."))
    assert (resets(stage.provider.requests), stage.provider.refusals) == (0, [])


@pytest.mark.parametrize("settings", [{"dry_run": True}, {"top_k": "many"}])
def test_an_exclusion_holds_in_a_dry_run_and_beside_an_invalid_setting(stage, settings):
    stage.configure(always_exclude=["terminal"], **settings)
    check_exclusion(stage, {"terminal"})


@pytest.mark.parametrize(
    "settings",
    [
        {"include_mcp_tools": False},
        {"include_native_tools": False, "profiles": {"cli": {"include_native_tools": True, "always_exclude": "todo"}}},
        {"include_native_tools": False},
        {"disabled_toolsets": ["Garden", "file"]},
    ],
)
def test_the_plugin_and_the_engine_exclude_the_same_tools(stage, settings):
    stage.connect_garden()
    try:
        stage.configure(**settings)
        stage.turn("Hello", "Hi.")
        by_engine, by_plugin = stage.run(
            """
            slim, conversation = plugin("lanes.slim"), agent(session).talaria_conversation
            conversation.set_note(slim.notes.WITHHELD, slim.exclusions.of_entry("cli"))
            withheld = slim.exclusions.withheld(agent(session), conversation)
            result = [conversation.note(slim.notes.EXCLUDED), list(withheld)]
            """
        )
    finally:
        stage.disconnect_garden()
    assert by_engine and sorted(by_engine) == sorted(by_plugin)
