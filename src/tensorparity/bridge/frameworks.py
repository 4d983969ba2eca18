"""Names the frameworks, recognises their tensors, and imports them only when they are needed."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any, TypeAlias

from .float_state import float_state_kept

Tensor: TypeAlias = Any
FrameworkLike: TypeAlias = str | ModuleType

# In import order. Paddle goes last: imported first, it can kill a process that then loads the other two.
_TENSOR_CLASSES = {"torch": "Tensor", "jittor": "Var", "paddle": "Tensor"}
FRAMEWORKS = tuple(_TENSOR_CLASSES)


def framework_name(framework: FrameworkLike) -> str:
    name = framework.__name__ if isinstance(framework, ModuleType) else framework
    if name not in FRAMEWORKS:
        raise ValueError(f"unknown framework {name!r}: expected 'torch', 'paddle' or 'jittor'")
    return name


def framework_of(value: object) -> str | None:
    """The framework whose tensor this is. One that has not been imported cannot have made it."""
    for name, class_name in _TENSOR_CLASSES.items():
        if isinstance(value, getattr(sys.modules.get(name), class_name, ())):
            return name
    return None


def import_frameworks(*names: str) -> None:
    for name in FRAMEWORKS:
        if name not in names or sys.modules.get(name) is not None:
            continue
        try:
            _import_jittor() if name == "jittor" else importlib.import_module(name)
        except ModuleNotFoundError as error:
            if error.name != name:
                raise
            raise ModuleNotFoundError(
                f"this conversion needs {name}, which is not installed: pip install 'tensorparity[{name}]'",
                name=name,
            ) from error


def _import_jittor() -> None:
    chosen_by_user = "FIX_TORCH_ERROR" in os.environ
    os.environ.setdefault("FIX_TORCH_ERROR", "0")  # else Jittor imports PyTorch, wanted or not
    try:
        with float_state_kept():
            importlib.import_module("jittor")
    finally:
        if not chosen_by_user:
            del os.environ["FIX_TORCH_ERROR"]
