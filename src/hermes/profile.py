"""Where the current Hermes profile keeps its files. A gateway switches profile from one call to the next."""

import os
from typing import Any

from hermes_constants import get_hermes_home

_sections: dict[str, tuple[object, dict[str, Any] | None]] = {}


def hermes_home() -> str:
    return str(get_hermes_home())


def state_path(*parts: str) -> str:
    """A path in Talaria's state folder. The folders above it exist, for their owner only."""
    folder = os.path.join(hermes_home(), "talaria")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for part in parts[:-1]:
        folder = os.path.join(folder, part)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, parts[-1])


def write_private(path: str, text: str) -> None:
    """Replaces a file in one step, so that a reader never sees half of it."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def settings_section() -> dict[str, Any]:
    """The `talaria:` section as the user wrote it. The sidecar's `settings` method gives it validated."""
    return section_if_enabled() or {}


def section_if_enabled() -> dict[str, Any] | None:
    """None for a profile that has not enabled the plugin, though it shares a process with one that has."""
    home = hermes_home()
    try:
        file = os.stat(os.path.join(home, "config.yaml"))
    except OSError:
        return {}
    stamp = (file.st_ino, file.st_size, file.st_ctime_ns)
    known = _sections.get(home)
    if known is None or known[0] != stamp:
        from hermes_cli.config import load_config_readonly

        config = load_config_readonly()
        section, plugins = config.get("talaria"), config.get("plugins") or {}
        enabled = "talaria" in (plugins.get("enabled") or ()) and "talaria" not in (plugins.get("disabled") or ())
        known = _sections[home] = (stamp, (section if isinstance(section, dict) else {}) if enabled else None)
    return known[1]
