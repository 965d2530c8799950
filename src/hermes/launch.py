"""Finds Node and the installed engine."""

import json
import os
import shutil

from . import profile
from .errors import Declined

VERSION = "0.1.0"
PLUGIN_FOLDER = os.path.dirname(__file__)

# The sidecar gets no provider key, so it has none to pass on. Commands get their variables with each call.
_PASSED_NAMES = frozenset(
    "PATH HOME USERPROFILE LOCALAPPDATA APPDATA SYSTEMROOT PATHEXT TMPDIR TMP TEMP LANG TZ RIPGREP_CONFIG_PATH".split()  # noqa: SIM905
)
_PASSED_PREFIXES = ("TALARIA", "TOOLRUSH_", "XDG_", "LC_")
# glibc would otherwise raise these limits as it goes, and keep some 50 MB that loading the model has freed.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "1000000", "MALLOC_TRIM_THRESHOLD_": "2000000"}


def _find_node(recorded: str) -> str:
    managed = os.path.join(profile.hermes_home(), "node")
    node = (
        shutil.which(recorded)
        or shutil.which("node", path=os.pathsep.join((os.path.join(managed, "bin"), managed)))
        or shutil.which("node")
    )
    if node is None:
        raise Declined("unavailable", "Node was not found. Install Node 20.19 or later, then run `talaria install`.")
    return node


def host_command(host: str) -> list[str]:
    """The command line that starts one of the engine's hosts: `sidecar` or `cli`."""
    try:
        with open(os.path.join(PLUGIN_FOLDER, "engine.json"), encoding="utf-8") as file:
            engine = json.load(file)
        script = os.path.join(PLUGIN_FOLDER, engine["root"], "dist", "main", "hosts", host, "main.js")
        os.stat(script)
    except (OSError, ValueError, KeyError) as error:
        raise Declined("unavailable", f"The engine is missing ({error}). Run `talaria install`.") from error
    return [_find_node(engine["node"]), script]


def sidecar_environment() -> dict[str, str]:
    passed = {
        name: value for name, value in os.environ.items() if name in _PASSED_NAMES or name.startswith(_PASSED_PREFIXES)
    }
    return {**_ALLOCATOR, **passed, "HERMES_HOME": profile.hermes_home()}
