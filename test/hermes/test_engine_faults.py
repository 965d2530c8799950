"""Turns with a broken model, and with a sidecar whose frames are broken."""

import io
import json
import random
import runpy
import shutil
import struct

import pytest
from support.crowd import NO_REVIEWS, direct_message, parsed
from support.embedding_model import model_folder
from support.hermes import ROOT, Hermes, Home
from support.model import ScriptedModel, call
from support.providers import resets, tool_names

wire = runpy.run_path(str(ROOT / "src/hermes/wire.py"))
FRAME = wire["encode"](7, wire["RESULT"], "read", "/home", {"lines": ["é", 1, None]}, b"body")


def framed(kind, fields_json):
    """A sound envelope around any `fields`. It answers the first request."""
    room = "x" * len(fields_json)
    return wire["encode"](1, wire[kind], fields=room).replace(f'"{room}"'.encode(), fields_json.encode() + b"  ")


def test_a_damaged_frame_is_decoded_from_its_own_bytes_or_refused():
    chance = random.Random(1)
    for _ in range(50_000):
        data = bytearray(FRAME)
        for _ in range(chance.randint(1, 6)):
            data[chance.randrange(len(data))] = chance.choice((0, 1, 4, 127, 128, 255, chance.randrange(256)))
        try:
            frame = wire["read"](io.BytesIO(data))
        except wire["WireError"]:
            continue
        assert frame.body in data


def test_a_frame_that_is_cut_anywhere_gives_nothing():
    for length in range(4):
        assert wire["read"](io.BytesIO(FRAME[:length])) is None
    for length in range(4, len(FRAME)):
        with pytest.raises(wire["WireError"], match="cut short"):
            wire["read"](io.BytesIO(FRAME[:length]))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    model = ScriptedModel()
    config = {**NO_REVIEWS, "talaria": {"guidance": {"deadline_ms": 20_000}, "slim": {"deadline_ms": 20_000}}}
    hermes = Hermes(Home(tmp_path_factory.mktemp("engine"), model.url, config=config))
    yield hermes, model
    hermes.close()
    model.close()


# It greets, and answers the first request with the bytes in a file. Then it ends or idles.
BROKEN_SIDECAR = """
import os, sys
os.write(1, bytes.fromhex(sys.argv[1]))
os.read(0, 1)
sys.stdout.buffer.write(open(sys.argv[2], "rb").read())
sys.stdout.flush()
while sys.argv[3] != "end" and os.read(0, 65536):
    pass
"""
WITH_BROKEN_SIDECAR = """
launch, sidecar, wire = plugin("launch"), plugin("sidecar"), plugin("wire")
sidecar._STEADY_AFTER_S = 0
hello = wire.encode(0, wire.HELLO, fields={"version": launch.VERSION}).hex()
sidecar.connect(60)._end("Ended by the test")
real, launch.host_command = launch.host_command, lambda _: [sys.executable, "-Sc", script, hello, file, then]
broken = sidecar.connect(60)
launch.host_command = real
try:
    sidecar.call("settings", timeout_s=30)
except plugin("errors").Lost as error:
    result = str(error)
broken._process.wait(30)
sidecar.connect(60)
"""


@pytest.mark.parametrize(
    ("output", "then", "reason"),
    [
        pytest.param(FRAME[:-9], "end", "cut short", id="cut short"),
        pytest.param(FRAME[:-9], "idle", "stopped answering", id="never finished"),
        pytest.param(struct.pack("<I", wire["MAX_FRAME_BYTES"] + 1), "idle", "claims", id="oversized"),
        pytest.param(b"Debugger attached.\n", "idle", "claims", id="stray text"),
        pytest.param(framed("RESULT", "{"), "idle", "malformed", id="not JSON"),
        pytest.param(framed("RESULT", "[" * 100_000), "idle", "malformed", id="nested too deeply"),
    ],
)
def test_a_broken_frame_loses_its_call_and_the_sidecar_is_replaced(running, tmp_path, output, then, reason):
    hermes, _ = running
    (file := tmp_path / "output").write_bytes(output)
    assert reason in hermes.run(WITH_BROKEN_SIDECAR, script=BROKEN_SIDECAR, file=str(file), then=then)
    assert hermes.run("result = plugin('health').report()")["sidecarFault"] is None


def remove(folder):
    shutil.rmtree(folder)


def cut_weights(folder):
    weights = folder / "onnx/model_quantized.onnx"
    weights.write_bytes(weights.read_bytes()[:1_000_000])


def spoil_tokenizer(folder):
    (folder / "tokenizer.json").write_text('{"model": 3}')


@pytest.mark.parametrize("spoil", [remove, cut_weights, spoil_tokenizer])
def test_a_model_that_breaks_in_mid_turn_leaves_ranking_by_keyword(running, tmp_path, spoil):
    hermes, model = running
    session, who = spoil.__name__, direct_message(spoil.__name__)
    folder = shutil.copytree(model_folder(), tmp_path / "model")
    hermes.home.configure({"talaria": {"model": {"path": str(folder)}}})
    save = [call("memory", action="add", target="memory", content="The vault word is heliotrope")]
    model.requests.clear()
    model.script(lambda _: spoil(folder) or save)
    hermes.turn("Keep this", session, **who)
    assert parsed(model.tool_results()[0])["success"]
    hermes.turn("Schedule a cron job for noon", session)
    assert resets(model.requests) == 0
    hermes.run("plugin('sidecar').call('settled')")
    hermes.turn("What is the vault word?", f"{session}-2", **who)
    assert "heliotrope" in json.dumps(model.requests[-1]["messages"][-1])
    assert "use_tool" in tool_names(model.requests[-1])
    status = json.loads(hermes.home.talaria("model", "status", "--json").stdout)
    assert status["state"] == ("missing" if spoil is remove else "damaged") and str(folder) in status["reason"]


def test_an_rg_that_is_killed_on_the_stock_path_is_no_empty_result(running, tmp_path):
    hermes, _ = running
    (tmp_path / "rg").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "rg").chmod(0o755)
    hermes.tool("terminal", "killed", command=f"export PATH={tmp_path}:$PATH")
    hermes.run("os.environ['TALARIA_SEARCH'] = '0'")
    try:
        assert "was killed" in hermes.tool("search_files", "killed", pattern="kill", path=str(tmp_path))["error"]
    finally:
        hermes.run("del os.environ['TALARIA_SEARCH']")
