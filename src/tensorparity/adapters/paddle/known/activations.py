"""The formulas of activations.toml."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.rounding import fits_a_rounded_gate
from tensorparity.adapters.formulas.rows import is_softmax
from tensorparity.core.values import Array


def floored(x: Any, axis: int) -> Any:
    """The logits as the CPU kernels see them."""
    return np.maximum(x - x.max(axis, keepdims=True), -64)


def floored_softmax(x: Any, axis: int) -> Any:
    return special.softmax(floored(x, axis), axis)


def fits_softmax_drops_nan(got: Array, x: Array, arg: Lookup, api: str) -> Any:
    axis = arg("dim", -1)
    shares = np.exp(got) if api == "F.log_softmax" else got
    without_nan = floored_softmax(np.where(np.isnan(x), -np.inf, x), axis)
    return np.isclose(shares, without_nan, rtol=1e-4, atol=1e-20) | np.isclose(shares, 1 / x.shape[axis])
