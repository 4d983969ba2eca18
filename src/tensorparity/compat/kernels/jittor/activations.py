"""The activations that models spend time in."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import base
from tensorparity.compat.kernels.jittor.elementwise import logistic
from tensorparity.compat.kernels.jittor.formulas import (
    fast,
    number,
    right,
    select,
    with_slope,
)

_CUBIC, _STEEPNESS = 0.044715, math.sqrt(8 / math.pi)
_elu = fast("unless_nan(x, max(x, T(0)) + y * expm1(min(x, T(0)) * z))")
_softplus = fast("T rest = log1p(exp(-abs(x))); result[i0] = unless_nan(x, max(x, T(0)) + rest * T(x <= y));")


def relu(x: Any) -> Any:
    if x.dtype == "float32" and x.numel():
        return jt.nn.relu(x)  # its gradient reads the result, so the input need not be kept
    return select(x > 0, x, 0)


def leaky_relu(x: Any, slope: float) -> Any:
    return select(x > 0.0, x, x * right(slope, x))


def hardtanh(x: Any, low: float, high: float) -> Any:
    return select(x <= right(low, x), low, select(x >= right(high, x), high, x))


def hardswish(x: Any) -> Any:
    return x * (hardtanh(x + 3.0, 0.0, 6.0) / right(6.0, x))


def gelu(x: Any) -> Any:
    return x * ((jt.erf(x * right(math.sqrt(0.5), x)) + 1.0) * 0.5)


def gelu_by_tanh(x: Any) -> Any:
    def gate(x: Any) -> Any:
        return logistic(x * (x * x * right(_CUBIC * _STEEPNESS, x) + right(_STEEPNESS, x)))

    def slope(x: Any) -> Any:
        held = hardtanh(x, -30.0, 30.0)  # else the cube overflows
        opened, inner = gate(held), held * held * right(3 * _CUBIC * _STEEPNESS, x) + right(_STEEPNESS, x)
        return opened + (opened - opened * opened) * select(x.abs() < 10.0, held * inner, 0.0)

    return with_slope(x, x * gate(x), slope)


def silu(x: Any) -> Any:
    def inverse_odds(x: Any) -> Any:
        return (-x).minimum(88.0 if x.dtype == "float32" else 709.0).exp()

    def slope(x: Any) -> Any:
        if base.is_creating_graph():
            return logistic(x) * (x * logistic(-x) + 1.0)
        odds = inverse_odds(x)
        gate = number(1.0, x) / (odds + 1.0)
        return gate * (x * (odds * gate) + 1.0)

    return with_slope(x, x / (inverse_odds(x) + 1.0), slope)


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
