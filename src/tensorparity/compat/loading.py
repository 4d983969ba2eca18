"""Builds the `torch` module of one framework, and puts it behind `import torch`."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import sys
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
