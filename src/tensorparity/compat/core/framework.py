"""The one framework that this process runs the library on."""

from __future__ import annotations

import importlib
from typing import Any

FRAMEWORKS = ("paddle", "jittor")
_selected: str | None = None


def select(name: str) -> None:
    global _selected
    if name not in FRAMEWORKS:
        raise ValueError(f"the library runs on 'paddle' or 'jittor', not on {name!r}")
    if _selected not in (None, name):
        raise ValueError(f"this process already runs the library on {_selected}, so it cannot use {name}")
    importlib.import_module(f"tensorparity.compat.kernels.{name}.base")
    _selected = name


def require_selected() -> str:
    if _selected is None:
        raise ValueError(
            "no framework is chosen yet: call compat.enable('paddle') or compat.enable('jittor')"
        )
    return _selected


def kernels(module: str) -> Any:
    """That module of `kernels/FRAMEWORK/`."""
    return importlib.import_module(f"tensorparity.compat.kernels.{require_selected()}.{module}")
