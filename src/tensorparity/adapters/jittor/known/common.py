"""The formulas of common.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Inputs


def smallest_normal(name: str) -> Any:
    return np.finfo("float64" if name == "float64" else "float32").tiny


def is_subnormal(x: Any, name: str) -> Any:
    return x.dtype.kind != "U" and (x != 0) & (np.abs(x) < smallest_normal(name))


def has_subnormal(inputs: Inputs, name: str) -> Any:
    return any(is_subnormal(x, name).any() for x in inputs.values())


def flushed(inputs: Inputs, name: str) -> Any:
    return {key: np.where(is_subnormal(x, name), x * 0, x) for key, x in inputs.items()}
