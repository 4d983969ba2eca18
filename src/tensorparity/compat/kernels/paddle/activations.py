"""The activations that models spend time in. New tensors cost most, so temporaries are changed in place."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle import base
from tensorparity.compat.kernels.paddle.comparison import gt, le
from tensorparity.compat.kernels.paddle.elementwise import exp_of_twice
from tensorparity.compat.kernels.paddle.slopes import highest, is_recorded, lowest, of_result, with_slope
from tensorparity.compat.kernels.paddle.special import erf

_CUBIC, _STEEPNESS = 0.044715, math.sqrt(8 / math.pi)
gate = F.sigmoid


def _times(temporary: Any, factor: Any) -> Any:
    return temporary * factor if paddle.is_grad_enabled() else temporary.multiply_(factor)


def _step(x: Any, low: float) -> Any:
    """1 where a float32 `x` is positive, and else `low`. It is cheaper than a comparison and a cast."""
    return (x.detach() * 1e30).scale_(1e30).clip_(low, 1.0)


def relu(x: Any) -> Any:
    if not x.is_floating_point():
        return paddle.maximum(x, paddle.zeros_like(x))
    if math.isnan(lowest(x, elsewhere=0)):  # Paddle's would give 0
        return paddle.where(x.isnan(), x, F.relu(x))
    return F.relu(x)


def leaky_relu(x: Any, slope: float) -> Any:
    """At 0, Paddle's gradient is 1."""
    if x.dtype != paddle.float32 or not 0 <= slope <= 1:
        return paddle.where(gt(x, 0.0), x, x * slope)
    return with_slope(x, lambda x: F.leaky_relu(x, slope), lambda x: _step(x, slope))


def hardtanh(x: Any, low: float, high: float) -> Any:
    """Paddle's has no second derivative. `clip` has, but gives a bound the gradient, so those move in."""
    if not is_recorded(x) or not x.size:
        return paddle.clip(x, low, high)
    bounds = np.array([low, high], base.dtype_of(x))
    if bounds[0] == bounds[1]:
        return base.overwritten(x, paddle.clip(x.detach(), low, high))
    result = paddle.clip(x, *map(float, np.nextafter(bounds, bounds[::-1])))
    result.detach().copy_(x.detach().contiguous(), True).clip_(low, high)
    return result


def hardswish(x: Any) -> Any:
    def value(x: Any) -> Any:
        return (x + 3).clip_(0.0, 6.0).scale_(1 / 6).multiply_(x)

    def slope(x: Any) -> Any:
        held = hardtanh(x, -3.0, 3.0) * (1 / 3)
        return (held.detach().trunc().scale_(-0.5, 0.5)).add_(held)  # at -3 and 3 it jumps by a half

    return with_slope(x, value, slope)


def gelu(x: Any) -> Any:
    def slope(x: Any) -> Any:
        density = _times(x.square().scale_(-0.5).exp_(), x.clip(-40.0, 40.0)).scale_(
            1 / math.sqrt(2 * math.pi)
        )
        return density.add_(erf(x * math.sqrt(0.5)).scale_(0.5, 0.5))

    return with_slope(x, F.gelu, slope)


def gelu_by_tanh(x: Any) -> Any:
    def slope(x: Any) -> Any:
        inner = _times(x.square().scale_(3 * _CUBIC * _STEEPNESS, _STEEPNESS), x).clip_(-1e4, 1e4)
        opened = (x * (2 * _STEEPNESS)).add_(inner).scale_(1 / 3).sigmoid_()
        if paddle.is_grad_enabled():
            return opened + inner * opened * (1 - opened)
        return inner.multiply_(opened).multiply_(opened.scale_(-1.0, 1.0)).add_(opened.scale_(-1.0, 1.0))

    return with_slope(x, lambda x: F.gelu(x, approximate=True), slope)


def silu(x: Any) -> Any:
    """Paddle's gradient is NaN below -88.7."""
    if not is_recorded(x) or (lowest(x, elsewhere=-math.inf) > -87 and highest(x, elsewhere=0) < 1e20):
        return F.silu(x)

    def slope(x: Any) -> Any:
        opened = F.sigmoid(x)
        return _times(_times(1 - opened, x).scale_(1.0, 1.0), opened)

    return with_slope(x, F.silu, slope)


def elu(x: Any, alpha: float, width: float) -> Any:
    """Paddle's subtracts 1 from exp(x), which loses a small x."""

    def below(x: Any) -> Any:
        negative = paddle.clip(x, -math.inf, 0.0)
        return negative if width == 1 else negative * (1 / width)

    def slope(x: Any) -> Any:
        at_zero = alpha / width
        curve = below(x).exp()
        return curve if at_zero == 1 else curve * gt(x, 0.0).astype(x.dtype).scale_(1 - at_zero, at_zero)

    return with_slope(x, lambda x: below(x).expm1().scale_(alpha).add_(F.relu(x)), slope)


def softplus(x: Any, threshold: float) -> Any:
    """Paddle's adds 1 to exp(x), which loses a small result."""

    def value(x: Any) -> Any:
        rest = exp_of_twice(x.abs().scale_(-0.5)).log1p_()
        return rest.multiply_(le(x, threshold).astype(x.dtype)).add_(F.relu(x))

    def slope(x: Any) -> Any:
        return F.sigmoid(x.masked_fill(gt(x, threshold), math.inf))

    return with_slope(x, value, slope)


def _below_largest(x: Any, dim: int) -> Any:
    return x + -x.detach().max(dim, keepdim=True)


def _total(x: Any, dim: int) -> Any:
    if dim == x.ndim - 1 and x.shape[dim] <= 4096:  # a product is faster than a sum, but drifts in a long row
        ones = paddle.ones([x.shape[dim]], x.dtype)
        return paddle.mv(x.reshape([-1, x.shape[dim]]), ones).reshape([*x.shape[:-1], 1])
    return x.sum(dim, keepdim=True)


def _softmax_rule(gradient: Any, y: Any, dim: int) -> Any:
    product = gradient * y
    if paddle.is_grad_enabled():
        return product - y * product.sum(dim, keepdim=True)
    total = _total(product, dim)
    return product.copy_(gradient.contiguous(), True).add_(-total).multiply_(y)


def softmax(x: Any, dim: int) -> Any:
    """Paddle's raises every logit to within 64 of the largest, and has no second derivative."""
    if highest(x, elsewhere=math.inf) - lowest(x, elsewhere=0) < 64:
        result = F.softmax(x.detach(), dim)
    else:
        x = _below_largest(x, dim)
        result = exp_of_twice(x.detach().scale_(0.5))
        result.multiply_(1.0 / _total(result, dim))
    return of_result(x, result, lambda gradient, y: _softmax_rule(gradient, y, dim))


def log_softmax(x: Any, dim: int) -> Any:
    shifted = _below_largest(x, dim)
    result = shifted.detach()
    result.subtract_(result.exp().sum(dim, keepdim=True).log())

    def rule(gradient: Any, y: Any) -> Any:
        return _times(y.exp(), -gradient.sum(dim, keepdim=True)).add_(gradient)

    return of_result(shifted, result, rule)
