"""The formulas of special.toml."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas import Inputs

# PyTorch's gradient formulas, for float32 arrays. `g` is the incoming gradient.
FORMULAS: dict[str, Callable[..., Any]] = {
    "acosh x": lambda g, x: g / np.sqrt(x * x - 1),
    "asinh x": lambda g, x: g / np.sqrt(x * x + 1),
    "atan x": lambda g, x: g / (x * x + 1),
    "atan2 x": lambda g, x, y: g * y * np.where(x * x + y * y == 0, 0, 1 / (x * x + y * y)),
    "atan2 y": lambda g, x, y: -g * x * np.where(x * x + y * y == 0, 0, 1 / (x * x + y * y)),
    "hypot x": lambda g, x, y: g * x / np.hypot(x, y),
    "hypot y": lambda g, x, y: g * y / np.hypot(x, y),
    "reciprocal x": lambda g, x: -g * (1 / x) ** 2,
    "log10 x": lambda g, x: g / (x * np.float32(np.log(10))),
    "lgamma x": lambda g, x: g * special.digamma(x),
    "digamma x": lambda g, x: g * special.polygamma(1, x).astype("float32"),
    "xlogy y": lambda g, x, y: g * x / y,
    "addcdiv y": lambda g, x, y, z, value=1: g * (value / z),
    "addcdiv z": lambda g, x, y, z, value=1: -g * (value * y / (z * z)),
}


def in_float32(api: str, wrt: str | None, cot: Any, inputs: Inputs, value: float | None) -> Any:
    operands = (cot, *inputs.values()) if value is None else (cot, *inputs.values(), value)
    arrays = [np.atleast_1d(array).astype("float32") for array in operands]
    return FORMULAS[f"{api} {wrt}"](*arrays).astype(float).reshape(cot.shape)


def has_extreme(inputs: Inputs) -> Any:
    return any(((x != 0) & (np.abs(np.log10(np.abs(x))) > 18)).any() for x in inputs.values())
