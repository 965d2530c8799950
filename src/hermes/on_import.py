"""Puts work off until Hermes imports the module that needs it."""

import importlib.util
import logging
import sys
from collections.abc import Callable
from typing import Any

_log = logging.getLogger("talaria")


class _Finder:
    """Leaves the finding to the others. It is called under Python's global import lock, which loading is not."""

    def __init__(self, module: str, action: Callable[[], None]) -> None:
        self._module = module
        self._action = action
        self._is_finding = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name != self._module or self._is_finding:
            return None
        self._is_finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec is not None:
            spec.loader.exec_module = self._with_action(spec.loader.exec_module)
        return spec

    def _with_action(self, load: Callable[[Any], None]) -> Callable[[Any], None]:
        def load_and_act(module: Any) -> None:
            load(module)
            try:
                self._action()
            except Exception as error:
                _log.warning("Talaria could not follow the import of %s: %r", self._module, error)

        return load_and_act


def after_import(module: str, action: Callable[[], None]) -> None:
    """Runs `action` once `module` has loaded, and before its importer goes on."""
    sys.meta_path.insert(0, _Finder(module, action))
