"""Whether a sender is the only person whom the gateway lets in."""

import os
import sys
from typing import Any

from .seams import caller as seams

_ANY_PLATFORM = "gateway"
_LIST_SUFFIX = "_ALLOWED_USERS"


def running_gateway() -> Any:
    reference = getattr(sys.modules.get(seams.GATEWAY_MODULE), seams.GATEWAY_REFERENCE, None)
    return reference() if reference else None


def _names(listed: Any) -> list[str]:
    names = listed if isinstance(listed, list | tuple | set) else str(listed or "").split(",")
    return [name for name in (str(name).strip() for name in names) if name]


def _allowed() -> set[tuple[str, str]]:
    """Each platform and sender that may write to the bot in private. "*" stands for people who are not listed."""
    allowed: set[tuple[str, str]] = set()
    for variable, value in {**os.environ, **(seams.PROFILE_SECRETS.get()() or {})}.items():
        if variable.endswith(_LIST_SUFFIX) and "_GROUP_" not in variable:
            allowed.update((variable.removesuffix(_LIST_SUFFIX).lower(), name) for name in _names(value))
        elif (variable.endswith("_ALLOW_ALL_USERS") and value.strip().lower() in ("true", "1", "yes")) or (
            variable.endswith("_ALLOWED_ROLES") and value.strip()
        ):
            allowed.add((_ANY_PLATFORM, "*"))
    gateway = running_gateway()
    profile = seams.SESSION_VALUE.get()("HERMES_SESSION_PROFILE")
    pairings = getattr(gateway, "pairing_stores", {}).get(profile) or getattr(gateway, "pairing_store", None)
    allowed.update((user["platform"], user["user_id"]) for user in (pairings or seams.PAIRINGS.get()()).list_approved())
    for platform, config in gateway.config.platforms.items() if gateway else ():
        allowed.update((platform.value, name) for name in _names(config.extra.get("allow_from")))
    return allowed


def is_only_user(platform: str, sender: str) -> bool:
    try:
        allowed = _allowed()
    except Exception:
        return False
    # WhatsApp's lists hold a number, and its senders are that number at a server.
    spellings = {sender, sender.partition("@")[0]} if platform == "whatsapp" else {sender}
    return (
        bool(sender)
        and all(name in spellings for _, name in allowed)
        and any(listed_on in (platform, _ANY_PLATFORM) for listed_on, _ in allowed)
    )
