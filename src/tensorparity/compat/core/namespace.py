"""The modules that stand for `torch` and its parts."""

from __future__ import annotations

from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tensorparity.compat.core.errors import not_supported


class Namespace(ModuleType):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.__path__ = []
        self.__spec__ = ModuleSpec(name, None, is_package=True)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        raise not_supported(f"{self.__name__}.{name}")


# The library's own code calls through this too, so that its modules need not import each other.
torch: Any = Namespace("torch")
MODULES: dict[str, ModuleType] = {"torch": torch}


def module_named(name: str) -> ModuleType:
    if name not in MODULES:
        MODULES[name] = Namespace(name)
        parent, _, last = name.rpartition(".")
        vars(module_named(parent)).setdefault(last, MODULES[name])  # a function of that name wins
    return MODULES[name]
