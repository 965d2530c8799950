"""An update of Hermes that touches a seam turns off the lanes that rest on it, and no other."""

import json

import pytest
from support.changed_hermes import PATIENT, renamed, start_changed, with_code, with_parameter, with_step
from support.model import call
from support.providers import tool_names

FILES, LOCAL, BASE = "tools/file_operations.py", "tools/environments/local.py", "tools/environments/base.py"
REQUESTS, MEMORY, REGISTRY = "agent/chat_completion_helpers.py", "tools/memory_tool.py", "tools/registry.py"
CONFIG, SCRIPTS, REDACT = "hermes_cli/config.py", "tools/code_execution_tool.py", "agent/redact.py"

# For each lane of the plugin: a change, and words of the reason that doctor gives.
RENAMED = {
    "guards": (renamed("load_config"), "no load_config"),
    "read": (renamed("_is_likely_binary"), "no ShellFileOperations._is_likely_binary"),
    "search": (renamed("_pattern_has_regex_newline"), "no _pattern_has_regex_newline"),
    "shell": (renamed("_quote_cwd_for_cd"), "no LocalEnvironment._quote_cwd_for_cd"),
    "write": (renamed("_atomic_write"), "no ShellFileOperations._atomic_write"),
    "parallel": (renamed("_rpc_server_loop"), "no _rpc_server_loop"),
    "replay": (renamed("build_assistant_message"), "no build_assistant_message"),
    "slim": (renamed("get_toolset_for_tool"), "no ToolRegistry.get_toolset_for_tool"),
    "memory": (renamed("_success_response"), "no MemoryStore._success_response"),
    "guidance": (renamed("redact_sensitive_text"), "no redact_sensitive_text"),
}
NEW_PARAMETER = {
    lane: (with_parameter(file, function), f"{function} has a parameter that Talaria does not know: novel")
    for lane, file, function in (
        ("guards", CONFIG, "load_config"),
        ("read", FILES, "_add_line_numbers"),
        ("search", FILES, "_expand_path"),
        ("shell", LOCAL, "_run_bash"),
        ("write", FILES, "_atomic_write"),
        ("parallel", SCRIPTS, "generate_hermes_tools_module"),
        ("replay", REQUESTS, "build_api_kwargs"),
        ("slim", "model_tools.py", "get_tool_definitions"),
        ("memory", MEMORY, "memory_tool"),
    )
}
BOUND_EARLY = "from agent.chat_completion_helpers import build_api_kwargs as early; AIAgent._build_api_kwargs = early"
NEW_BEHAVIOUR = {
    "guards": (with_step(CONFIG, "load_config", "result['novel'] = 1"), "load_config"),
    "read": (with_step(FILES, "ShellFileOperations.read_file", "result.hint = 'More'"), "gives a page in a form"),
    "search": (with_step(FILES, "ShellFileOperations.search", "result.total_count += 1"), "gives a match in a form"),
    "shell": (
        with_step(BASE, "BaseEnvironment.execute", "result['returncode'] = min(result['returncode'], 1)"),
        "status",
    ),
    "write": (with_step(FILES, "ShellFileOperations._atomic_write", "args[0]._exec(f'chmod 600 {args[1]}')"), "writes"),
    "parallel": (with_step(SCRIPTS, "generate_hermes_tools_module", "result += 'def parallel(): 0'"), "hermes_tools"),
    "replay": (with_code("run_agent.py", BOUND_EARLY), "A trial of Hermes's own code failed"),
    "slim": (with_step(REGISTRY, "ToolRegistry.register", "args[0]._generation = 0"), "registry"),
    "memory": (with_step(MEMORY, "MemoryStore._render_block", "result = result.replace('═', '=')"), "system prompt"),
    "guidance": (with_step(REDACT, "redact_sensitive_text", "result = args[0]"), "let an API key through"),
}
# What doctor lists as off with each lane of the plugin.
LISTED = {
    "search": {"search", "index"},
    "shell": {"shell", "write"},
    "replay": {"slim", "memory", "rules", "task", "trace"},
    "guidance": {"memory", "rules", "task", "trace"},
}
# Lanes that cannot attach without another.
DEPENDANTS = {"shell": {"write"}, "replay": {"slim", "memory", "guidance"}}
# A process is costly, so each takes several changes.
RUNS = {
    "renamed": (RENAMED, ("guards read shell slim memory", "search write guidance", "parallel replay")),
    "parameter": (NEW_PARAMETER, ("guards search parallel", "read write replay", "shell slim memory")),
    "behaviour": (NEW_BEHAVIOUR, ("guards write slim guidance", "read parallel memory", "search shell replay")),
}
NOTE_LANES = """
served = {}
def note(call, proceed):
    result = proceed()
    served[call.tool] = call.lane
    return result
plugin('lifecycle').around_tool_call.append(note)
"""


@pytest.mark.parametrize(
    ("table", "lanes"),
    [pytest.param(table, run.split(), id=f"{kind}: {run}") for kind, (table, runs) in RUNS.items() for run in runs],
)
def test_only_the_changed_lanes_turn_off(make_home, start, model, table, lanes):
    home = make_home(config=PATIENT)
    hermes = start_changed(start, home, *(table[lane][0] for lane in lanes))
    off = {*lanes, *(dependant for lane in lanes for dependant in DEPENDANTS.get(lane, ()))}

    hermes.run(NOTE_LANES)
    model.script(
        [call("write_file", path="a.txt", content="hello\n")],
        [call("read_file", path="a.txt"), call("search_files", pattern="hel+o", path=".")],
        [call("terminal", command="echo once >> log; cat log")],
        [call("memory", action="add", target="memory", content="The gate is green")],
        "Done.",
    )
    assert hermes.turn("Go", tool_delay=0)["final_response"] == "Done."
    written, read, found, ran, saved = model.tool_results()
    assert "bytes_written" in written and "hello" in read and "a.txt" in found
    assert json.loads(ran)["output"] == "once" and json.loads(saved)["success"]
    assert hermes.faults().keys() == off
    serving = set(hermes.run("result = [*served.values()]")) - {"stock"}
    assert serving == {"write", "read", "search", "shell", "memory"} - off
    assert ("use_tool" in tool_names(model.requests[0])) == ("slim" not in off)

    doctor = home.talaria("doctor", "--json")
    reasons = {
        check["name"]: check["detail"] for check in json.loads(doctor.stdout)["checks"] if check["state"] == "fault"
    }
    assert doctor.returncode == 1
    assert reasons.keys() == {f"lane {name}" for lane in lanes for name in LISTED.get(lane, {lane})}
    for lane in lanes:
        assert any(table[lane][1] in reasons[f"lane {name}"] for name in LISTED.get(lane, {lane}))
