"""Talaria's adapter for Hermes Agent. The work itself is done by the sidecar."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any

# Hermes imports a plugin afresh for each profile and each reload, but a process has one set of seams and one
# sidecar. So the modules live under a name that Hermes does not evict.
_PACKAGE = "talaria_plugin"


def register(ctx: Any) -> None:
    # Apart from Hermes, no lane could serve, and any sender of /talaria would be taken for the local user.
    if os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1":
        raise RuntimeError("Talaria works only inside Hermes's process. Set plugins.isolation to in_process.")
    package = ModuleType(_PACKAGE)
    package.__path__ = [os.path.dirname(__file__)]
    sys.modules.setdefault(_PACKAGE, package)
    importlib.import_module(f"{_PACKAGE}.lifecycle").register(ctx)
