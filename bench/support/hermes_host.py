"""Holds a scratch home, a scripted model and a Hermes process for a benchmark that runs in Node."""

import json
import sys
import tempfile
import textwrap
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "test/hermes"))
from support.hermes import Hermes, Home
from support.model import ScriptedModel, call

replies, sys.stdout = open(int(sys.argv[2]), "w"), sys.stderr  # noqa: SIM115
with tempfile.TemporaryDirectory(prefix="talaria-bench-") as folder:
    model = ScriptedModel()
    hermes = Hermes(Home(folder, model.url, **json.loads(sys.argv[1])))
    scope = {"hermes": hermes, "model": model, "call": call}
    for line in sys.stdin:
        request = json.loads(line)
        scope.update(request["values"], result=None)
        try:
            exec(textwrap.dedent(request["code"]), scope)
            reply = {"result": scope["result"]}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)
    hermes.close()
