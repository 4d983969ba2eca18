"""Functions of one tensor."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.slopes import highest, lowest, of_result

absolute = paddle.abs
floor = paddle.floor
ceil = paddle.ceil
trunc = paddle.trunc
round_to_even = paddle.round
round_to_decimals = paddle.round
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


def exp_of_twice(half: Any) -> Any:
    """In place. Paddle's exp stops falling at 3e-39, even for -inf, but the square of that is 0."""
    return half.exp_().multiply_(half)


def exp(x: Any) -> Any:
    if x.is_complex() or lowest(x, elsewhere=0) > -87:
        return paddle.exp(x)
    return of_result(x, exp_of_twice(x.detach() * 0.5), paddle.multiply)


def sqrt(x: Any) -> Any:
    """In float32 Paddle refines an estimate, which gives NaN for inf."""
    if x.dtype != paddle.float32 or highest(x, elsewhere=0) < math.inf:
        return paddle.sqrt(x)
    return paddle.sqrt(x.astype("float64")).astype("float32")
