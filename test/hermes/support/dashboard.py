"""Plays real turns in a scratch home, serves it with the real `hermes dashboard`, and prints where as JSON.

It ends when its input does.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .hermes import Hermes, Home
from .model import ScriptedModel, _Handler, call

HTML_TOOL = "<img src=x onerror=window.injected=1>"
HTML_MEMORY = "The banner is <script>window.injected=1</script><b>bold</b> on the staging site"
PRICES = {"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"}
CONFIG = {
    "talaria": {"slim": {"deadline_ms": 60_000}, "guidance": {"deadline_ms": 20_000}},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
}


class _PricingHandler(_Handler):
    def do_GET(self):
        if self.path != "/v1/models":
            return super().do_GET()
        self._send(200, "application/json", json.dumps({"data": [{"id": "scripted", "pricing": PRICES}]}))


class CachingModel(ScriptedModel):
    """Publishes prices, and reports as cached what a request shares with the one before."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _PricingHandler
        self._last_prompt = ""

    def answer(self, path, request):
        status, content_type, body = super().answer(path, request)
        prompt = json.dumps([request.get("tools"), request["messages"]])
        cached = len(os.path.commonprefix([prompt, self._last_prompt])) // 4  # noqa: RUF071
        self._last_prompt = prompt
        details = f'"usage": {{"prompt_tokens_details": {{"cached_tokens": {cached}}}, '
        return status, content_type, body.replace('"usage": {', details)


def converse(hermes, model, session, **options):
    (hermes.work / "notes.txt").write_text("deploy on Friday\n")
    model.script(
        [call("read_file", path="notes.txt"), call("search_files", pattern="deploy", path=".")],
        [call("terminal", command="wc -l notes.txt")],
        [call("write_file", path=f"{session}.txt", content="checked\n"), call("todo")],
        [call("read_file", path="missing.txt")],
        "The deploy is on Friday.",
    )
    hermes.turn("When do we deploy the staging site banner? Look in the notes", session, **options)


def play(home, model):
    home.talaria("memory", "add", HTML_MEMORY).check_returncode()
    home.talaria("memory", "add", "The cat is called Miso").check_returncode()
    home.talaria("rules", "add", "Never use <i>italics</i> in replies").check_returncode()
    hermes = Hermes(home)
    hermes.run(
        """
        import model_tools
        from tools.registry import registry
        schema = {"name": name, "description": "Feed the <u>axolotl</u>.", "parameters": {"type": "object"}}
        registry.register(name=name, toolset="aquarium", schema=schema, handler=lambda *_, **__: "{}")
        """,
        name=HTML_TOOL,
    )
    hermes.turn("Feed the axolotl", "chat", platform="telegram")
    for number in range(5):
        converse(hermes, model, f"s{number}")
    hermes.run("plugin('sidecar').call('settled')")
    hermes.close()


def add_profile(home, name, config):
    folder = home.path / "profiles" / name
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(config)
    shutil.copy(home.path / ".update_check", folder)


def serve(home):
    """Gives the process and its address."""
    command = ["hermes", "dashboard", "--host", "127.0.0.1", "--port", "0", "--skip-build", "--no-open"]
    server = subprocess.Popen(
        command, env=home.env, cwd=home.work, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    for line in server.stdout:
        if ready := re.match(r"HERMES_DASHBOARD_READY port=(\d+)", line):
            return server, f"http://127.0.0.1:{ready[1]}"
    raise RuntimeError("hermes dashboard ended before it was ready")


def main():
    report, sys.stdout = sys.stdout, sys.stderr
    model = CachingModel()
    with tempfile.TemporaryDirectory(prefix="talaria-dashboard-") as folder:
        home = Home(Path(folder), model.url, config=CONFIG)
        base = (home.path / "config.yaml").read_text()
        play(home, model)
        add_profile(home, "fresh", base)
        add_profile(home, "mistyped", base.replace("  slim:\n", "  slim:\n    topk: 3\n"))
        add_profile(home, "partial", base.replace("talaria:\n", "talaria:\n  shell: {enabled: false}\n"))
        add_profile(home, "without", base.replace("- talaria", "- other"))
        server, url = serve(home)
        try:
            found = {"url": url, "home": str(home.path), "htmlTool": HTML_TOOL, "htmlMemory": HTML_MEMORY}
            print(json.dumps(found), file=report, flush=True)
            sys.stdin.read()
        finally:
            server.terminate()
            server.wait(30)


if __name__ == "__main__":
    main()
