"""The append-and-replay step, under a source and an editor of the test's own."""

import json
import random

import pytest
from support.hermes import ROOT
from support.model import call
from support.providers import messages_of, plain, resets

pytest_plugins = ["support.stage"]

SOURCE = """
    plugin("lifecycle").ensure_attached()
    replay = plugin("lanes.replay")
    turns = []
    def source(turn):
        turns.append({"text": turn.text, "reply": turn.previous_reply, "first": turn.first, "keys": turn.keys})
        if turn.text == "fail":
            raise ValueError("a fault in a source")
        return [replay.Section("<notes>", [replay.Item(f"note:{turn.text}", f"about {turn.text}")], "</notes>")]
    replay.sources[:] = [*(other for other in replay.sources if other.__name__ != "source"), source]
    replay.system_editors[:] = [lambda turn, prompt, cuts: [replay.Cut(0, 3, "Thou")] if cuts is None else None]
"""


@pytest.fixture(autouse=True)
def source(stage):
    stage.run(SOURCE)


def user_texts(request):
    return [plain(message)["content"] for message in messages_of(request) if message["role"] == "user"]


def noted(text):
    return f"{text}\n\n<notes>\nabout {text}\n</notes>"


def forget(stage, key):
    """From another process, as the command line does."""
    script = "const [url, home, key] = process.argv.slice(1); await (await import(url)).forgetItems(home, [key])"
    module = (ROOT / "src/main/store/replay-journal.ts").as_uri()
    loader = (ROOT / "node_modules/tsx/dist/loader.mjs").as_uri()
    node = ("node", "--import", loader, "--input-type=module", "-e", script)
    stage.home.command(*node, module, stage.home.path / "talaria", key).check_returncode()


def test_blocks_and_cuts_are_replayed_after_a_resume(stage):
    stage.turn("cats", [call("todo")], "first reply")
    stage.reload()
    request = stage.turn("dogs", "second reply")
    assert stage.run("result = turns") == [
        {"text": "cats", "reply": "", "first": True, "keys": []},
        {"text": "dogs", "reply": "first reply", "first": False, "keys": ["note:cats"]},
    ]
    assert user_texts(request) == [noted("cats"), noted("dogs")]
    assert request["messages"][0]["content"].startswith("Thou are")
    assert resets(stage.provider.requests) == 0


def test_an_item_forgotten_in_mid_turn_leaves_the_next_request_and_the_journal(stage):
    stage.turn("wrens", "Yes.", **stage.provider.shapes["anthropic"])
    stage.turn("larks", lambda _: forget(stage, "note:wrens") or [call("todo")], "Yes.")
    stage.reload()
    last = stage.turn("owls", "Yes.", **stage.provider.shapes["anthropic"])
    assert "about wrens" not in json.dumps(stage.provider.requests[2:])
    assert user_texts(last)[:2] == ["wrens", noted("larks")]
    assert resets(stage.provider.requests) == 1
    assert stage.provider.refusals == []
    files = [file for file in (stage.home.path / "talaria/journal").rglob("*") if file.is_file()]
    assert not any("wrens" in file.read_text() for file in files)


def test_a_source_that_fails_adds_nothing_and_changes_nothing(stage):
    stage.turn("cats", "Yes.")
    assert user_texts(stage.turn("fail", "Yes.")) == [noted("cats"), "fail"]


def test_repeated_messages_each_keep_their_own_block(stage):
    for text in ("yes\none", "yes\ntwo", "yes\nthree"):
        request = stage.turn(text, "Yes.")
    assert user_texts(request) == [noted("yes\none"), noted("yes\ntwo"), noted("yes\nthree")]


def test_an_undone_turn_takes_its_block_along(stage):
    stage.turn("cats", "Yes.")
    stage.turn("dogs", "Yes.")
    stage.run("del histories[session][2:]")
    assert user_texts(stage.turn("dogs", "Yes.")) == [noted("cats"), noted("dogs")]
    assert stage.run("result = turns[-1]['keys']") == ["note:cats"]


def test_a_retried_request_has_the_same_bytes(stage):
    stage.turn("cats", "", "Yes.")
    assert len(stage.run("result = turns")) == 1
    assert stage.provider.raw_requests[0] == stage.provider.raw_requests[1]


@pytest.mark.parametrize("in_place", [True, False])
def test_after_compaction_only_surviving_items_count_as_in_context(stage, in_place):
    stage.home.configure({"compression": {"in_place": in_place, "protect_last_n": 2, "protect_first_n": 2}})
    topics = [f"topic {number}" for number in range(8)]
    for topic in topics:
        stage.turn(topic, "A long reply. " * 200)
    stage.run(
        """
        compressor = agent(session).context_compressor
        compressor.tail_token_budget = 100
        compressor._generate_summary = lambda *args, **options: "A summary."
        histories[session], _ = agent(session)._compress_context(histories[session], None, force=True)
        """
    )
    stage.provider.clear()
    request = stage.turn("cats", "Yes.")
    stage.turn("dogs", "Yes.")
    held = [f"note:{topic}" for topic in topics if f"about {topic}" in json.dumps(request)]
    assert "note:topic 0" in held
    assert "note:topic 3" not in held
    assert stage.run("result = turns[-2]['keys']") == held
    assert request["messages"][0]["content"].startswith("Thou are")
    assert resets(stage.provider.requests) == 0


def test_a_branch_continues_its_parents_bytes(stage):
    stage.turn("cats", "Yes.")
    stage.run(
        """
        agent(session)._session_db.create_session(session + "-branch", "cli", parent_session_id=session)
        agent(session + "-branch")._cached_system_prompt = agent(session)._cached_system_prompt
        histories[session + "-branch"] = list(histories[session])
        """
    )
    assert user_texts(stage.turn("dogs", "Yes.", session="-branch")) == [noted("cats"), noted("dogs")]
    assert resets(stage.provider.requests) == 0


def test_a_damaged_journal_fails_no_turn(stage):
    stage.turn("cats", "Yes.")
    stage.reload()
    for file in (stage.home.path / "talaria/journal/sessions").iterdir():
        file.write_bytes(file.read_bytes()[:40])
    assert user_texts(stage.turn("dogs", "Yes.")) == ["cats", noted("dogs")]


def test_cuts_give_the_same_text_however_the_prompt_is_split(stage):
    rng = random.Random(4)
    cases = []
    for _ in range(500):
        text = "".join(rng.choices("abé語", k=rng.randrange(1, 30)))
        edges = sorted(rng.sample(range(len(text) + 1), 2 * rng.randrange((len(text) + 1) // 2 + 1)))
        cuts = [[start, end, rng.choice(["", "XY"])] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        split, expected = rng.randrange(len(text) + 1), text
        for start, end, replacement in reversed(cuts):
            expected = expected[:start] + replacement + expected[end:]
        cases.append(([{"type": "text", "text": part} for part in (text[:split], text[split:])], cuts, expected))
    code = """
        messages = plugin("lanes.replay.messages")
        cut = [messages.with_cuts({"content": parts}, cuts) for parts, cuts, _ in cases]
        result = [messages.text_of(message["content"], "") for message in cut]
    """
    assert stage.run(code, cases=cases) == [expected for _, _, expected in cases]


def test_a_system_prompt_that_changes_in_mid_turn_is_cut_at_once(stage):
    stage.run(
        """
        def change_prompt(**_):
            agent(session).ephemeral_system_prompt = "Changed."
        plugin("lifecycle").around_tool_call.append(lambda call, proceed: change_prompt() or proceed())
        """
    )
    try:
        stage.turn("cats", [call("todo")], "Yes.")
    finally:
        stage.run("plugin('lifecycle').around_tool_call.pop()")
    system = stage.provider.requests[-1]["messages"][0]["content"]
    assert system.startswith("Thou are")
    assert system.endswith("Changed.")


def test_conversations_that_run_at_once_keep_their_own_blocks(stage):
    stage.run(
        """
        from concurrent.futures import ThreadPoolExecutor
        names = [f"{session}-{number}" for number in range(4)]
        for name in names:
            agent(name)
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda name: [turn(f"{name} {step}", name) for step in range(2)], names))
        """
    )
    last_turns = sorted(texts for texts in map(user_texts, stage.provider.requests) if len(texts) == 2)
    assert last_turns == [[noted(f"{stage.session}-{number} {step}") for step in range(2)] for number in range(4)]
