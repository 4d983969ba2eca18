"""The activations that models spend time in."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.comparison import gt, lt
from tensorparity.compat.kernels.paddle.slopes import of_result, twice_differentiable, with_slope
from tensorparity.compat.kernels.paddle.special import erf

_CUBIC, _STEEPNESS = 0.044715, math.sqrt(8 / math.pi)
_TINY = {paddle.float32: float(np.finfo("float32").tiny), paddle.float64: float(np.finfo("float64").tiny)}


def relu(x: Any) -> Any:
    return F.relu(x) if x.is_floating_point() else paddle.maximum(x, paddle.zeros_like(x))


def leaky_relu(x: Any, slope: float) -> Any:
    """At 0, Paddle's gradient is 1."""

    def value(x: Any) -> Any:
        if x.dtype == paddle.float32 and 0 <= slope <= 1:
            return F.leaky_relu(x, slope)
        return paddle.where(gt(x, 0.0), x, x * slope)

    return with_slope(x, value, lambda x: gt(x, 0.0).astype(x.dtype).scale_(1 - slope, slope))


def _between(x: Any, low: float, high: float) -> Any:
    return (gt(x, low) & lt(x, high)).astype(x.dtype)


def hardtanh(x: Any, low: float, high: float) -> Any:
    if x.dtype == paddle.float32:
        return twice_differentiable(x, lambda x: F.hardtanh(x, low, high), lambda x: _between(x, low, high))
    # The bounds of Paddle's own are float32.
    return with_slope(x, lambda x: paddle.clip(x, low, high), lambda x: _between(x, low, high))


def hardswish(x: Any) -> Any:
    def slope(x: Any) -> Any:
        return _between(x, -3.0, 3.0) * (x / 3 + 0.5) + (x >= 3).astype(x.dtype)

    return twice_differentiable(x, F.hardswish, slope)


def gelu(x: Any) -> Any:
    def slope(x: Any) -> Any:
        return erf(x * math.sqrt(0.5)) * 0.5 + 0.5 + x * (x.square() * -0.5).exp() / math.sqrt(2 * math.pi)

    return twice_differentiable(x, F.gelu, slope)


def gelu_by_tanh(x: Any) -> Any:
    def slope(x: Any) -> Any:
        square = x.square()
        gate = F.sigmoid(x * paddle.scale(square, _CUBIC * _STEEPNESS, _STEEPNESS))
        return gate + gate * (1 - gate) * x * paddle.scale(square, 3 * _CUBIC * _STEEPNESS, _STEEPNESS)

    return twice_differentiable(x, lambda x: F.gelu(x, approximate=True), slope)


def silu(x: Any) -> Any:
    """Paddle's gradient is NaN below -88.7."""

    def slope(x: Any) -> Any:
        gate = F.sigmoid(x)
        if paddle.is_grad_enabled():
            return ((1 - gate) * x + 1) * gate
        return (1 - gate).multiply_(x).scale_(1.0, 1.0).multiply_(gate)

    return with_slope(x, F.silu, slope)


def _below_largest(x: Any, dim: int) -> Any:
    return x - x.detach().max(dim, keepdim=True)


def softmax(x: Any, dim: int) -> Any:
    """Paddle's raises every logit to within 64 of the largest."""
    shifted = _below_largest(x, dim)
    powers = shifted.detach().exp_()
    total = powers.sum(dim, keepdim=True)
    F.thresholded_relu_(powers, _TINY[x.dtype])  # exp stops short of 0, even for -inf
    powers.multiply_(1.0 / total)

    def rule(gradient: Any, y: Any) -> Any:
        centred = gradient - (gradient * y).sum(dim, keepdim=True)
        return centred * y if paddle.is_grad_enabled() else centred.multiply_(y)

    return of_result(shifted, rule)


def log_softmax(x: Any, dim: int) -> Any:
    shifted = _below_largest(x, dim)
    values = shifted.detach()
    values.subtract_(values.exp().sum(dim, keepdim=True).log())

    def rule(gradient: Any, y: Any) -> Any:
        total = gradient.sum(dim, keepdim=True)
        return (
            gradient - y.exp() * total
            if paddle.is_grad_enabled()
            else y.exp().multiply_(-total).add_(gradient)
        )

    return of_result(shifted, rule)
