"""A scratch Hermes home, and real Hermes processes in it."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import yaml

SUPPORT = Path(__file__).parent
ROOT = SUPPORT.parents[2]
CLI = ROOT / "dist/main/hosts/cli/main.js"


def merged(base, extra):
    if not (isinstance(base, dict) and isinstance(extra, dict)):
        return extra
    return {**base, **{key: merged(base.get(key), value) for key, value in extra.items()}}


class Home:
    """`path` is HERMES_HOME, `work` the working folder and `user` the user's home."""

    def __init__(self, folder, model_url, *, plugin=True, config=None, env=None, work=None):
        from hermes_cli import __version__

        self.path, self.user = Path(folder, "hermes"), Path(folder, "user")
        self.work = Path(work or Path(folder, "work"))
        for made in (self.path, self.user, self.work):
            made.mkdir(parents=True, exist_ok=True)
        self.env = {
            "PATH": os.pathsep.join((str(Path(sys.executable).parent), str(ripgrep_folder()), os.environ["PATH"])),
            "HOME": str(self.user),
            "LANG": "C.UTF-8",
            "HERMES_HOME": str(self.path),
            "PYTHONPATH": str(SUPPORT / "offline"),
            "SCRIPTED_MODEL_URL": model_url,
            "TIRITH_ENABLED": "false",
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            **(env or {}),
        }
        # Hermes takes PATH from a login shell, and /etc/profile resets it.
        (self.user / ".profile").write_text(f'export PATH="{ripgrep_folder()}:$PATH"\n')
        base = {
            "model": {"provider": "custom", "default": "scripted", "base_url": model_url, "context_length": 1_000_000},
            "model_catalog": {"enabled": False},
            "lsp": {"enabled": False, "install_strategy": "manual"},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "plugins": {"enabled": ["talaria"] if plugin else []},
        }
        (self.path / "config.yaml").write_text(yaml.safe_dump(merged(base, config or {})))
        # A fresh answer in Hermes's own cache is what turns its update check off.
        (self.path / ".update_check").write_text(
            json.dumps({"ts": time.time(), "behind": 0, "rev": None, "ver": __version__})
        )
        if plugin:
            self.talaria("install", "--link", "--no-model", "--no-check").check_returncode()

    def configure(self, config):
        file = self.path / "config.yaml"
        file.write_text(yaml.safe_dump(merged(yaml.safe_load(file.read_text()), config)))

    def talaria(self, *args, **options):
        return self.command("node", CLI, *args, **options)

    def command(self, *args, env=None, **options):
        """Runs a program such as `hermes` in this home."""
        env = {**self.env, **(env or {})}
        return subprocess.run(args, env=env, cwd=self.work, capture_output=True, text=True, timeout=240, **options)


def ripgrep_folder():
    """Stock Hermes gets the same rg as the engine, so that results and times compare."""
    return next((ROOT / "node_modules/@vscode").glob("ripgrep*/bin/rg")).parent


class Hermes:
    """A Hermes process. `run` executes code in it, with the names of driver.py in scope."""

    def __init__(self, home, env=None, *, wrapper=()):
        self.home, self.work = home, home.work
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self.process = subprocess.Popen(
            [*wrapper, sys.executable, "-P", SUPPORT / "driver.py", str(their_input), str(their_output)],
            pass_fds=(their_input, their_output),
            stdin=subprocess.DEVNULL,
            env={**home.env, **(env or {})},
            cwd=home.work,
        )
        os.close(their_input)
        os.close(their_output)
        self._requests, self._replies = os.fdopen(our_output, "w"), os.fdopen(our_input)

    def run(self, code, **values):
        """Gives what the code left in `result`."""
        self._requests.write(json.dumps({"code": textwrap.dedent(code), "values": values}) + "\n")
        self._requests.flush()
        reply = json.loads(self._replies.readline() or '{"error": "Hermes ended"}')
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def raw_tool(self, name, session="s1", **args):
        return self.run("result = tool(name, args, session)", name=name, args=args, session=session)

    def tool(self, name, session="s1", **args):
        return json.loads(self.raw_tool(name, session, **args))

    def turn(self, prompt, session="s1", **options):
        """One turn of the real agent loop. `options` go to AIAgent, on a session's first turn."""
        return self.run("result = turn(prompt, session, **options)", prompt=prompt, session=session, options=options)

    def faults(self):
        """The lanes that did not attach, with the reasons."""
        faults = self.run("plugin('lifecycle').ensure_attached(); result = plugin('attachment').faults")
        return {lane: reason for lane, reason in faults.items() if reason}

    def sidecar_pid(self):
        return self.run("result = plugin('sidecar').connect(60).pid")

    def close(self):
        self._requests.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self._replies.close()
