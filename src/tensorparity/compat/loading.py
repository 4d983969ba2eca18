"""Builds the `torch` module of one framework, and puts it behind `import torch`."""

from __future__ import annotations

import functools
import importlib.util
import pkgutil
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from tensorparity.compat.core import framework
from tensorparity.compat.core.namespace import MODULES, torch

_PACKAGES = ("core", "ops", "functional", "nn", "optim", "data", "distributions", "runtime")


def load(name: str) -> ModuleType:
    framework.select(name)
    _import_all()
    return torch


@functools.cache
def _import_all() -> None:
    for package in _PACKAGES:
        for module in pkgutil.iter_modules([str(Path(__file__).with_name(package))]):
            importlib.import_module(f"{__package__}.{package}.{module.name}")


def enable(framework: str) -> None:
    """From here on, `import torch` gives PyTorch's API on "paddle" or "jittor"."""
    if sys.modules.get("torch") not in (None, torch):
        raise ValueError("PyTorch is already imported: call compat.enable() before the first `import torch`")
    load(framework)
    sys.modules.update(MODULES)
    if _SafetensorsFinder not in sys.meta_path:
        sys.meta_path.insert(0, _SafetensorsFinder)


def offer_on_native(name: str, module_name: str) -> None:
    load(name)
    importlib.import_module(f"{__package__}.native").fill(module_name)


class _SafetensorsFinder:
    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if fullname != "safetensors.torch":
            return None
        return importlib.util.spec_from_file_location(
            fullname, Path(__file__).with_name("safetensors_torch.py")
        )
