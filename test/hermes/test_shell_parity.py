"""The terminal tool gives what stock Hermes gives."""

import json

import pytest
from support.hermes import Hermes, Home

CALLS = [
    "greet; hello; echo $FROM_LOGIN",
    "greet; hello",
    "echo hi",
    "printf x",
    "true",
    "",
    "# only a comment",
    "echo out; echo err >&2; echo out2 2>&1; exit 3",
    "echo to-stderr >/dev/stderr; echo to-stdout | tee /dev/stdout",
    "no-such-program",
    "grep absent /dev/null",
    "echo a\nno-such-program\necho b",
    "echo 'open",
    "if true; then",
    "cat <<'E'\na $b\nE",
    "for word in a b; do\n  echo $word\ndone",
    "cat; read x; echo $?",
    "set -euo pipefail; false; echo no",
    'false; echo "ok$UNSET"',
    "set -u; echo $UNSET",
    "echo ${UNSET:?needed}",
    "mkdir -p sub && cd sub; export A=1; B=2; declare -x C='two\nlines'",
    'pwd; echo "$A|$B|$C"; cd -',
    "cd ..; export D=1; exit 4",
    'pwd; echo "[$D]"; cd ..',
    "f() { echo f; }; alias a=b; umask 077; shopt -s nullglob; trap 'echo bye' EXIT; exit",
    "type f; umask; echo nothing*; trap -p; echo $# $0 $SHLVL $BASH_SUBSHELL $-; ulimit -n",
    "return; local x; echo on",
    "exec echo replaced",
    "sleep 5 >/dev/null&sleep 0.05; { kill %1; wait; } 2>/dev/null; echo done",
    "test $$ = $BASHPID && echo own",
    "echo late > >(sleep 0.02; cat)",
    r"printf 'é語🙂 \xff\xfe \e[31mred\e[0m\r\n\0end'",
    r"printf '\xef\xbb\xbfbom'",
    "echo 'naïve \\ ! 語 \t'",
    "seq 100000",
    "yes 語é🙂 | head -n 400000",
    "head -c 49990 /dev/zero | tr '\\0' x",
    "echo sk-proj-abcdefghijklmnopqrstuvwxyz0123456789",
    "env | grep -v '^_=' | cut -d= -f1 | sort",
    "rm -rf /tmp/talaria-no-such-folder/*",
    {"command": "pwd; echo $OLDPWD", "workdir": "sub"},
    {"command": "pwd", "workdir": "~"},
    {"command": "pwd", "workdir": "/no/such/folder"},
    "mkdir gone; cd gone; rmdir ../gone 2>&1; cd ..; mkdir gone; cd gone",
    "rmdir ../gone; exit",
    "pwd",
    "pwd",
    {"command": "echo part; sleep 30", "timeout": 1},
    {"command": "sleep 30", "timeout": 1},
]
LOGIN = "greet() { echo function; }\nalias hello='echo alias'\nexport FROM_LOGIN=yes\n"
# One of them reads what the login scripts give.
COUNT_STOCK_RUNS = """
stock = plugin("lanes.shell.stock")
stock_runs, run_in_stock = [], stock.run
stock.run = lambda *args, **options: stock_runs.append(args) or run_in_stock(*args, **options)
"""
DECLINE = """
def decline(*_, **__):
    raise plugin("errors").Declined("unavailable", "down")
plugin("sidecar").connect = decline
"""


def results_of(folder, plugin, setup=""):
    home = Home(folder, "http://127.0.0.1:9/v1", plugin=plugin)
    (home.user / ".bashrc").write_text(LOGIN)
    hermes = Hermes(home)
    try:
        hermes.run(COUNT_STOCK_RUNS + setup if plugin else "")
        calls = [{"command": call} if isinstance(call, str) else call for call in CALLS]
        results = [hermes.raw_tool("terminal", **call).replace(str(folder), "<root>") for call in calls]
        if plugin:
            assert "shell" not in hermes.faults()
            assert hermes.run("result = len(stock_runs) > 1") == bool(setup)
        return list(zip(CALLS, map(json.loads, results), strict=True))
    finally:
        hermes.close()


def differences(ours, theirs):
    return [(call, got, wanted) for (call, got), (_, wanted) in zip(ours, theirs, strict=True) if got != wanted]


# Hermes counts a command's cwd among the characters that it cuts, so the three folders have names of one length.
@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    return results_of(tmp_path_factory.mktemp("bare"), plugin=False)


def test_the_warm_shell_gives_stock_results(stock, tmp_path_factory):
    assert differences(results_of(tmp_path_factory.mktemp("warm"), plugin=True), stock) == []


def test_declined_calls_give_stock_results(stock, tmp_path_factory):
    assert differences(results_of(tmp_path_factory.mktemp("down"), plugin=True, setup=DECLINE), stock) == []
