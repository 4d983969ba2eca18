"""The activations that models spend time in."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.bounds import clamped
from tensorparity.compat.kernels.jittor.elementwise import logistic
from tensorparity.compat.kernels.jittor.formulas import (
    fast,
    number,
    right,
    select,
    with_slope,
)
from tensorparity.compat.kernels.jittor.special import erf

_CUBIC, _STEEPNESS = 0.044715, math.sqrt(8 / math.pi)
gate = logistic
_elu = fast("unless_nan(x, max(x, T(0)) + y * expm1(min(x, T(0)) * z))")
_softplus = fast("T rest = log1p(exp(-abs(x))); result[i0] = unless_nan(x, max(x, T(0)) + rest * T(x <= y));")


def relu(x: Any) -> Any:
    if x.dtype == "float32" and x.numel():
        return jt.nn.relu(x)  # its gradient reads the result, so the input need not be kept
    return select(x > 0, x, 0)


def leaky_relu(x: Any, slope: float) -> Any:
    return select(x > 0.0, x, x * right(slope, x))


def _clipped(x: Any, low: float, high: float) -> Any:
    """It fuses, but may lose NaN."""
    return select(x <= right(low, x), low, select(x >= right(high, x), high, x))


def hardtanh(x: Any, low: float, high: float) -> Any:
    def slope(x: Any) -> Any:
        return select(x <= right(low, x), 0.0, select(x >= right(high, x), number(0.0, x), 1.0))

    return with_slope(x, clamped(x, low, high), slope)


def hardswish(x: Any) -> Any:
    return x * (_clipped(x + 3.0, 0.0, 6.0) / right(6.0, x))


def gelu(x: Any) -> Any:
    return x * ((erf(x * right(math.sqrt(0.5), x)) + 1.0) * 0.5)


def gelu_by_tanh(x: Any) -> Any:
    def times_cubic(x: Any, weight: float) -> Any:
        return x * (x * x * right(weight * _STEEPNESS, x) + right(_STEEPNESS, x))

    def slope(x: Any) -> Any:
        held = x.maximum(-30.0).minimum(30.0)  # else the cube overflows
        logit = times_cubic(held, _CUBIC)
        small = select(logit < 0.0, logit, -logit).exp()
        share = number(1.0, x) / (small + 1.0)
        return (select(logit < 0.0, small, 1.0) + times_cubic(held, 3 * _CUBIC) * small * share) * share

    return with_slope(x, x * logistic(times_cubic(x, _CUBIC)), slope)


def silu(x: Any) -> Any:
    def slope(x: Any) -> Any:
        y = logistic(x)
        # In float32 the gate may stop one rounding short of 1, and x would multiply that gap.
        return y + (x.minimum(17.0) if x.dtype == "float32" else x) * (y - y * y)

    return with_slope(x, x * logistic(x), slope)


def elu(x: Any, alpha: float, width: float) -> Any:
    def slope(x: Any) -> Any:
        return select(
            x > 0.0, 1.0, (select(x > 0.0, 0.0, x) / right(width, x)).exp() * right(alpha / width, x)
        )

    return with_slope(x, _elu(x, alpha, 1 / width), slope)


def softplus(x: Any, threshold: float) -> Any:
    return with_slope(x, _softplus(x, threshold), lambda x: select(x > right(threshold, x), 1.0, logistic(x)))


def _below_largest(x: Any, dim: int) -> Any:
    return x - x.max(dim, keepdims=True).stop_grad()


def softmax(x: Any, dim: int) -> Any:
    powers = _below_largest(x, dim).exp()
    return powers / powers.sum(dim, keepdims=True)


def log_softmax(x: Any, dim: int) -> Any:
    shifted = _below_largest(x, dim).stop_fuse()  # fused, the logarithm is added to the maximum and lost
    return shifted - shifted.exp().sum(dim, keepdims=True).log()
