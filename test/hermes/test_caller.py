"""Who Talaria takes a turn to be from, by what each of Hermes's front ends sets up."""

import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call

GATEWAY = """
import asyncio
from gateway.config import GatewayConfig, Platform, PlatformConfig
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult
from gateway.run import GatewayRunner
from gateway.session import SessionSource

class Adapter(BasePlatformAdapter):
    async def connect(self, **_): return True
    async def disconnect(self): pass
    async def send(self, *_, **__): return SendResult(success=True)
    async def get_chat_info(self, chat_id): return {}

async def converse():
    config = PlatformConfig(enabled=True)
    gateway = GatewayRunner(GatewayConfig(platforms={Platform.TELEGRAM: config}))
    gateway.adapters[Platform.TELEGRAM] = Adapter(config, Platform.TELEGRAM)
    replies = []
    for sender, chat, text in messages:
        source = SessionSource(Platform.TELEGRAM, chat, chat_type="dm" if chat == sender else "group", user_id=sender)
        replies.append(await asyncio.create_task(gateway._handle_message(MessageEvent(text=text, source=source))))
    return replies

result = asyncio.run(converse())
"""


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    model = ScriptedModel()
    hermes = Hermes(Home(tmp_path_factory.mktemp("caller"), model.url, env={"TELEGRAM_ALLOWED_USERS": "101"}))
    yield hermes
    hermes.close()
    model.close()


def caller_of(hermes, hook, values=None):
    """Without an agent on the stack, as in the releases that run hooks on a thread of their own."""
    code = """
        import contextvars
        from unittest.mock import patch
        from hermes_cli.plugins import invoke_hook

        with patch.dict(os.environ, {f"HERMES_{name}": value for name, value in values.items()}):
            contextvars.Context().run(invoke_hook, "pre_llm_call", **hook)
        who = plugin("caller").current(hook["session_id"])
        result = [who[field] for field in ("platform", "sender", "chat", "group", "owner")]
        """
    return hermes.run(code, hook={"session_id": "s", **hook}, values=values or {})


@pytest.mark.parametrize(
    ("hook", "values", "expected"),
    [
        ({"platform": "tui"}, {}, ["tui", "", "", False, True]),
        ({"platform": "cron"}, {}, ["cron", "", "", False, True]),
        ({"platform": "cron"}, {"CRON_AUTO_DELIVER_PLATFORM": "telegram"}, ["cron", "", "", False, False]),
        ({"platform": "api_server"}, {"SESSION_CHAT_ID": "c"}, ["api_server", "", "c", False, False]),
        ({"platform": "subagent"}, {}, ["subagent", "", "", False, False]),
        (
            {"platform": "telegram", "sender_id": "101"},
            {"SESSION_CHAT_ID": "-9", "SESSION_KEY": "agent:main:telegram:forum:-9:7"},
            ["telegram", "101", "-9", True, True],
        ),
        (
            {"platform": "telegram", "sender_id": "202"},
            {"SESSION_CHAT_ID": "202", "SESSION_CHAT_TYPE": "dm"},
            ["telegram", "202", "202", False, False],
        ),
        *(
            (
                {"platform": "slack", "sender_id": "U1"},
                {"SESSION_CHAT_ID": chat, "SESSION_CHAT_TYPE": "dm"},
                ["slack", "U1", chat, group, False],
            )
            for chat, group in (("D01", False), ("C01", True), ("G01", True))
        ),
    ],
)
def test_each_surface(hermes, hook, values, expected):
    assert caller_of(hermes, hook, values) == expected


def test_a_subagent_acts_for_its_parents_caller(hermes):
    parent = caller_of(hermes, {"platform": "discord", "sender_id": "7", "session_id": "parent"})
    assert caller_of(hermes, {"platform": "subagent", "parent_session_id": "parent"}) == parent


def test_through_the_real_gateway(start, model):
    config = {"platform_toolsets": {"telegram": ["memory"]}, "talaria": {"guidance": {"deadline_ms": 20_000}}}
    hermes = start(config=config, env={"TELEGRAM_ALLOWED_USERS": "101,202"})
    model.script([call("memory", action="add", target="user", content="The canary word is heliotrope")])
    hermes.run(GATEWAY, messages=[("101", "101", "Keep my word. And no emoji, please.")])

    def request_of(sender, chat):
        messages = [(sender, chat, "/talaria memory list"), (sender, chat, "What is the canary word?")]
        listed = hermes.run(GATEWAY, messages=messages)[0]
        return listed, model.raw_requests[-1].decode()

    for other in (("202", "202"), ("101", "-9")):
        listed, request = request_of(*other)
        assert (listed, "heliotrope" in request, "<user-rules>" in request) == ("0 memories", False, False)
    listed, request = request_of("101", "101")
    assert "heliotrope" in listed
    assert "<recalled-notes>" in request
