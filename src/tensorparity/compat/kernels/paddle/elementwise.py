"""Functions of one tensor."""

from __future__ import annotations

from typing import Any

import paddle

absolute = paddle.abs
floor = paddle.floor
ceil = paddle.ceil
trunc = paddle.trunc
round_to_even = paddle.round
round_to_decimals = paddle.round
sqrt = paddle.sqrt
rsqrt = paddle.rsqrt
exp = paddle.exp
expm1 = paddle.expm1
log = paddle.log
log2 = paddle.log2
log10 = paddle.log10
log1p = paddle.log1p
sigmoid = paddle.sigmoid
tanh = paddle.tanh


def reciprocal(x: Any) -> Any:
    return 1.0 / x  # `paddle.reciprocal` has no second derivative
