"""One Hermes and one strict provider for a module's tests of slimming and replay."""

import contextlib
import re
import sys
from pathlib import Path

import pytest
import yaml

from .hermes import Hermes, Home
from .providers import StrictProvider
from .slimming import CONFIG
from .waiting import wait_until

GARDEN = {"garden": {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}}
_IS_UP = """
    import contextlib
    with contextlib.suppress(plugin("errors").Declined):
        result = plugin("sidecar").connect(60).pid
"""


class Stage:
    def __init__(self, folder):
        self.provider = StrictProvider()
        self.home = Home(folder, self.provider.url, config=CONFIG, env=self.provider.aws_env)
        self.hermes = Hermes(self.home)
        self.session = ""
        self._config = (self.home.path / "config.yaml").read_text()

    def begin(self, session):
        self.session = session
        self.provider.clear()
        (self.home.path / "config.yaml").write_text(self._config)

    def configure(self, **slim):
        self.home.configure({"talaria": {"slim": slim}})

    def rank_by_default(self):
        self.configure(profiles=None)

    def config(self):
        return yaml.safe_load((self.home.path / "config.yaml").read_text())

    def turn(self, prompt, *replies, hermes=None, session="", **options):
        """Gives the turn's first request. The user is the test, so that no test learns from another's calls."""
        sent = len(self.provider.requests)
        self.provider.script(*replies)
        options = {"tool_delay": 0, "user_id": self.session, **options}
        self.result = (hermes or self.hermes).turn(prompt, self.session + session, **options)
        assert self.result["completed"], self.result.get("error")
        return self.provider.requests[sent]

    def tool_results(self):
        return [message["content"] for message in self.result["messages"] if message["role"] == "tool"]

    def run(self, code, **values):
        return self.hermes.run(code, session=self.session, **values)

    def reload(self):
        """The next turn gets a new agent, and its history from Hermes's database."""
        self.run("del agents[session]")

    @contextlib.contextmanager
    def sidecar_down(self):
        """Kills the sidecar, and hides the engine so that it cannot come back."""
        pointer = self.home.path / "plugins/talaria/engine.json"
        hidden = pointer.rename(pointer.with_suffix(".hidden"))
        try:
            self.kill_sidecar()
            yield
        finally:
            hidden.rename(pointer)
            self.wait_for_sidecar()

    def connect_garden(self):
        self.run("from tools import mcp_tool; mcp_tool.register_mcp_servers(servers)", servers=GARDEN)

    def disconnect_garden(self):
        self.run(
            """
            from tools import mcp_tool
            mcp_tool.shutdown_mcp_servers()
            for running in agents.values():
                mcp_tool.refresh_agent_mcp_tools(running)
            """
        )

    def kill_sidecar(self):
        self.run(
            """
            import time
            connection = plugin("sidecar").connect(60)
            os.kill(connection.pid, 9)
            while connection.end_reason is None:
                time.sleep(0.01)
            """
        )

    def wait_for_sidecar(self):
        wait_until(lambda: self.run(_IS_UP))

    def chat(self, text, **caller):
        caller = {"platform": "cli", "sender": "", "chat": "", "group": False, "owner": True, **caller}
        fields = {"text": text, "caller": {"session": self.session, **caller}}
        return self.run("result = plugin('sidecar').call('chat', fields).fields", fields=fields)


@pytest.fixture(scope="module")
def shared_stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("slimming"))
    yield stage
    stage.hermes.close()
    stage.provider.close()


@pytest.fixture
def stage(shared_stage, request):
    shared_stage.begin(re.sub(r"\W", "_", request.node.name))
    return shared_stage
