"""A stock Hermes and one with the plugin, given the same files and the same calls."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from .hermes import Hermes, Home

# Counts, for each tool call, the commands that reach the terminal backend and the processes that Hermes starts.
COUNTED_CALL = """
    from tools.environments.local import LocalEnvironment
    if "spawns" not in globals():
        spawns = []
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and spawns.append(event))
        plugin("lifecycle").ensure_attached()
        execute = LocalEnvironment.execute
        LocalEnvironment.execute = lambda *args, **options: spawns.append(args[1]) or execute(*args, **options)
    spawns.clear()
    result = [json.loads(tool(name, args, session)), spawns]
"""


def counted(hermes, name, session="s1", **args):
    """A call's result, and the commands and processes that it took."""
    return hermes.run(COUNTED_CALL, name=name, args=args, session=session)


def lay_out(folder, files):
    """A file is bytes, text, a Path that it links to, or a pair of content and mode."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
            continue
        content, mode = content if isinstance(content, tuple) else (content, 0o644)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(mode)


def snapshot(folder):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {str(path.relative_to(folder)): (oct(path.lstat().st_mode), content(path)) for path in folder.rglob("*")}


class Pair:
    def __init__(self, folder):
        self.stock = Hermes(Home(folder / "a", "http://127.0.0.1:9/v1", plugin=False))
        self.talaria = Hermes(Home(folder / "b", "http://127.0.0.1:9/v1"))
        self.session = 0

    def __iter__(self):
        return iter((self.stock, self.talaria))

    def reset(self, files):
        """Gives both a new session, and a working folder that holds `files`."""
        self.session += 1
        for hermes in self:
            hermes.run("import tools.file_state as state; state.get_registry().clear()")
            for entry in hermes.work.iterdir():
                shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
            lay_out(hermes.work, files)

    def call(self, name, **args):
        """Both results. `{root}` stands for the folder above each one's `work`, `hermes` and `user`."""
        results = []
        for hermes in self:
            root = str(hermes.work.parent)
            own_args = json.loads(json.dumps(args).replace("{root}", root))
            text = hermes.raw_tool(name, f"pair-{self.session}", **own_args)
            results.append(json.loads(text.replace(root, "{root}")))
        return results

    def same(self, name, **args):
        stock, talaria = self.call(name, **args)
        assert talaria == stock
        return talaria

    def close(self):
        with contextlib.ExitStack() as stack:
            for hermes in self:
                stack.callback(hermes.close)
