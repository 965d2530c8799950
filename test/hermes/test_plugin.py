from support.model import call


def test_a_turn_runs_with_every_lane_attached(hermes, model):
    (hermes.work / "a.txt").write_text("hello\n")
    model.script([call("read_file", path="a.txt")], "It says hello.")
    assert hermes.turn("Read a.txt")["final_response"] == "It says hello."
    assert "hello" in model.tool_results()[0]
    assert hermes.faults() == {}
    assert hermes.run("result = plugin('sidecar').call('settings').fields")["read"]["enabled"] is True
