"""The formulas of activations.toml."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas.rows import is_softmax
from tensorparity.core.values import Array


def capped_sigmoid(x: Any, dtype: str) -> Any:
    return special.expit(np.maximum(x, -300 if dtype == "float64" else -30))


def fits_silu_gradient_grows_with_x(
    got: Array, x: Array, ref: Array, cot: Any, bound: Array, largest: float
) -> Any:
    error, rounding = np.abs(got - ref), 2.0**-24 * np.abs(cot * x)
    # Past 20 the right sigmoid is 1, so any gap is a whole rounding or more.
    is_a_gap = (error <= 4 * rounding + bound) & ((x < 20) | (error >= rounding / 2))
    return is_a_gap | (np.abs(cot * x) > largest) & ~np.isfinite(got)


def fits_log_softmax_loses_the_logarithm(
    got: Array, x: Array, dim: Any, ref: Array, bound: Array, eps: float
) -> Any:
    return np.abs(got - ref) <= bound + np.minimum(
        eps * np.abs(x.max(dim, keepdims=True)), np.log(x.shape[dim]) + eps
    )


def fits_a_lost_logarithm_over_everything(got: Array, x: Array, eps: float) -> Any:
    model = special.log_softmax(x)
    return np.abs(got - model) <= 4 * eps * np.abs(model) + min(eps * abs(x.max()), np.log(x.size) + eps)
