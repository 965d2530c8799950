"""Every private name of Hermes that the plugin touches is declared in this package, in its lane's file."""

import importlib
from collections.abc import Callable
from typing import Any

_ABSENT = object()


class SeamError(Exception):
    """Hermes is not as a lane expects, so the lane stays off."""


class Seam:
    """A name in one of `modules`, which are the places where Hermes's releases have kept it.

    The newest comes first, since Hermes warns of a name that is reached through its old module.

    A function must take all of `params`, and none but those and `newer_params`.
    """

    def __init__(
        self,
        modules: str | tuple[str, ...],
        name: str,
        params: tuple[str, ...] | None = None,
        newer_params: tuple[str, ...] = (),
    ) -> None:
        self.modules = (modules,) if isinstance(modules, str) else modules
        self.name = name
        self._params = params
        self._newer_params = newer_params
        self._attribute = name.rpartition(".")[2]
        self._owner: Any = None
        self._replaced: Any = _ABSENT
        self.file = ""
        # What Hermes had there before `replace`.
        self.stock: Any = None

    def get(self) -> Any:
        """What is there now."""
        return getattr(self._owner or self._locate(), self._attribute)

    def exists(self) -> bool:
        try:
            self._locate()
        except SeamError:
            return False
        return True

    def check(self) -> None:
        found = self.get()
        if self._params is None:
            return
        import inspect

        present = set(inspect.signature(found).parameters) - {"self"}
        if missing := sorted(set(self._params) - present):
            raise SeamError(f"Hermes's {self.name} no longer takes {', '.join(missing)}")
        if unknown := sorted(present - {*self._params, *self._newer_params}):
            raise SeamError(f"Hermes's {self.name} has a parameter that Talaria does not know: {', '.join(unknown)}")

    def replace(self, replacement: Callable[..., Any]) -> None:
        """Puts `replacement` in memory in the place of Hermes's own, which it can call as `self.stock`."""
        self.stock = self.get()
        self._replaced = vars(self._owner).get(self._attribute, _ABSENT)
        # The next lane to check this name must see Hermes's signature.
        replacement.__wrapped__ = self.stock  # type: ignore[attr-defined]
        setattr(self._owner, self._attribute, replacement)

    def restore(self) -> None:
        if self.stock is None:
            return
        if self._replaced is _ABSENT:
            delattr(self._owner, self._attribute)
        else:
            setattr(self._owner, self._attribute, self._replaced)
        self.stock = None

    def _locate(self) -> Any:
        for module_name in self.modules:
            try:
                owner = module = importlib.import_module(module_name)
                for part in self.name.split(".")[:-1]:
                    owner = getattr(owner, part)
                getattr(owner, self._attribute)
            except (ImportError, AttributeError):
                continue
            self._owner, self.file = owner, module.__file__ or ""
            return owner
        raise SeamError(f"Hermes has no {self.name} in {' or '.join(self.modules)}")
