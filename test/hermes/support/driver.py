"""Runs inside a real Hermes process, and does what the test asks over a pair of pipes."""

import functools
import importlib
import json
import os
import sys
import threading
import traceback

agents = {}
histories = {}
opening_database = threading.Lock()


def plugin(module):
    """One of the loaded plugin's modules."""
    return importlib.import_module(f"talaria_plugin.{module}")


def tool(name, args, session="s1", **options):
    import model_tools

    return model_tools.handle_function_call(name, args, **{"task_id": session, "session_id": session, **options})


@functools.cache
def session_database():
    from hermes_state import SessionDB

    return SessionDB()


def agent(session="s1", **options):
    """The session's agent. A session that the database knows is resumed."""
    if session not in agents:
        from run_agent import AIAgent

        # One for the process, as in the gateway. Threads that each open a new database race to make its tables.
        with opening_database:
            database = session_database()
        histories[session] = database.get_messages_as_conversation(session)
        defaults = {"provider": "custom", "model": "scripted", "api_key": "scripted", "platform": "cli"}
        # As in Hermes's own CLI and gateway. With no callback the agent draws a spinner around each call.
        quiet = {"quiet_mode": True, "skip_context_files": True, "tool_progress_callback": lambda *_, **__: None}
        settings = {**defaults, **quiet, "base_url": os.environ["SCRIPTED_MODEL_URL"], **options}
        agents[session] = AIAgent(session_id=session, session_db=database, **settings)
    return agents[session]


def turn(prompt, session="s1", **options):
    result = agent(session, **options).run_conversation(
        prompt, conversation_history=histories[session], task_id=session
    )
    histories[session] = result["messages"]
    return result


def serve(requests, replies):
    from hermes_cli.plugins import discover_plugins

    discover_plugins()
    loaded = "talaria_plugin.sidecar" in sys.modules and plugin("switches").plugin_on()
    if loaded and not os.environ.get("DRIVER_NO_WAIT"):
        # On a loaded machine the first call would otherwise take the stock path.
        plugin("sidecar").connect(60)
    scope = dict(globals())
    for line in requests:
        request = json.loads(line)
        scope.update(request["values"], result=None)
        try:
            exec(request["code"], scope)
            reply = {"result": scope["result"]}
        except BaseException:
            reply = {"error": traceback.format_exc()}
        replies.write(json.dumps(reply, default=repr) + "\n")
        replies.flush()


if __name__ == "__main__":
    with open(int(sys.argv[1])) as requests, open(int(sys.argv[2]), "w") as replies:
        serve(requests, replies)
