import shutil

SOURCE = """
    plugin("lifecycle").ensure_attached()
    replay = plugin("lanes.replay")
    turns = []
    def source(turn):
        turns.append((turn.text, turn.previous_reply, turn.first, turn.keys))
        return [replay.Section("<notes>", [replay.Item(f"note:{turn.text}", f"about {turn.text}")], "</notes>")]
    replay.sources[:] = [source]
    replay.system_editors[:] = [lambda turn, prompt, cuts: [replay.Cut(0, 3, "Thou")] if cuts is None else None]
"""


def test_blocks_are_replayed_until_forgotten(start, model):
    hermes = start()
    hermes.run(SOURCE)
    model.script("first reply")
    hermes.turn("cats")
    assert hermes.run("result = turns") == [["cats", "", True, []]]
    resumed = start(hermes.home)
    resumed.run(SOURCE)
    resumed.turn("dogs")
    assert resumed.run("result = turns") == [["dogs", "first reply", False, ["note:cats"]]]
    before, after = (request["messages"] for request in model.requests[-2:])
    assert after[: len(before)] == before
    assert after[0]["content"].startswith("Thou")
    assert after[1]["content"] == "cats\n\n<notes>\nabout cats\n</notes>"
    shutil.rmtree(hermes.home.path / "talaria/journal/items")
    resumed.turn("owls")
    assert model.requests[-1]["messages"][1]["content"] == "cats"
