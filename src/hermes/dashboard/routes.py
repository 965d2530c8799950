"""The page's routes. Hermes mounts them at /api/plugins/talaria, behind its own authentication.

It loads this file outside the plugin's package, so the other modules are reached by their full names.
"""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, HTTPException

_START_WAIT_S = 30
_STATUS_OF_CODE = {"invalid_argument": 400, "not_found": 404, "invalid_settings": 409, "lane_off": 409}


def _plugin(module: str) -> Any:
    try:
        return importlib.import_module(f"talaria_plugin.{module}")
    except ModuleNotFoundError as error:
        raise HTTPException(503, "Hermes has not loaded Talaria. Run `talaria doctor`.") from error


@contextlib.contextmanager
def _in_profile(name: str) -> Iterator[None]:
    """One dashboard manages every profile. No name means the one that it was started in."""
    if not name:
        yield
        return
    from hermes_cli import profiles
    from hermes_constants import reset_hermes_home_override, set_hermes_home_override

    try:
        profiles.validate_profile_name(name)
    except ValueError as error:
        raise HTTPException(400, str(error)) from error
    if not profiles.profile_exists(name):
        raise HTTPException(404, f"There is no profile {name}.")
    token = set_hermes_home_override(str(profiles.get_profile_dir(name)))
    try:
        yield
    finally:
        reset_hermes_home_override(token)


def health(profile: str = "") -> Any:
    # Hermes's modules bind a home and load its .env as they are imported, so that must not happen in another profile.
    importlib.import_module("run_agent")
    if _plugin("switches").plugin_on():
        _plugin("lifecycle").ensure_attached()
    with _in_profile(profile):
        return _plugin("health").report()


def forward(action: str, args: dict[str, Any], profile: str = "") -> Any:
    with _in_profile(profile):
        if switch := _plugin("switches").off_switch():
            raise HTTPException(409, f"Talaria is turned off in this profile by {switch}.")
        try:
            fields = {"action": action, "args": args}
            return _plugin("sidecar").call("dashboard", fields, start_wait_s=_START_WAIT_S).fields
        except _plugin("errors").SidecarError as error:
            raise HTTPException(_STATUS_OF_CODE.get(error.code, 503), str(error)) from error


router = APIRouter()
router.add_api_route("/health", health, methods=["POST"])
router.add_api_route("/{action}", forward, methods=["POST"])
