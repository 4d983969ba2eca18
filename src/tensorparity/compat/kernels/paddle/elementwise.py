"""Functions of one tensor."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.slopes import of_result

absolute = paddle.abs
floor = paddle.floor
ceil = paddle.ceil
trunc = paddle.trunc
round_to_even = paddle.round
round_to_decimals = paddle.round
sqrt = paddle.sqrt
rsqrt = paddle.rsqrt
expm1 = paddle.expm1
log = paddle.log
log2 = paddle.log2
log10 = paddle.log10
log1p = paddle.log1p
sigmoid = paddle.sigmoid
tanh = paddle.tanh


def reciprocal(x: Any) -> Any:
    return 1.0 / x  # `paddle.reciprocal` has no second derivative


def exp(x: Any) -> Any:
    """Paddle's stops falling at 3e-39, even for -inf, but the square of that is 0."""
    if x.is_complex() or 0 in x.shape:
        return paddle.exp(x)
    half = x * 0.5
    values = half.detach().exp_()
    values.multiply_(values)
    return of_result(half, lambda gradient, y: (gradient * y).scale_(2.0))
