"""Trigonometric and special functions. Only sin, cos and erf need a gradient here."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.slopes import with_slope

sin, cos, tan = paddle.sin, paddle.cos, paddle.tan
asin, acos, atan = paddle.asin, paddle.acos, paddle.atan
sinh, cosh = paddle.sinh, paddle.cosh
asinh, acosh, atanh = paddle.asinh, paddle.acosh, paddle.atanh
lgamma, digamma, polygamma = paddle.lgamma, paddle.digamma, paddle.polygamma
i0e, i1e = paddle.i0e, paddle.i1e
atan2, nextafter, gcd = paddle.atan2, paddle.nextafter, paddle.gcd


def erf(x: Any) -> Any:
    return with_slope(x, paddle.erf, lambda x: (-x.square()).exp() * (2 / math.sqrt(math.pi)))


def erfc(x: Any) -> Any:
    """Past 1, where `1 - erf(x)` starts to cancel, it is an incomplete gamma function."""
    is_tail = x > 1
    if not x.size:
        return x.clone()
    tail = paddle.gammaincc(
        paddle.full_like(x, 0.5), paddle.where(is_tail, x.clip(1, 30).square(), paddle.ones_like(x))
    )
    return paddle.where(is_tail, tail, 1 - paddle.erf(x))


def erfinv(x: Any) -> Any:
    """Paddle's starts from 1 + x, which loses a small x, and gives inf outside -1 to 1."""
    series = x * (math.sqrt(math.pi) / 2) * (1 + x.square() * (math.pi / 12))
    result = paddle.where(x.abs() < 1e-4, series, paddle.erfinv(x))
    return paddle.where(x.abs() > 1, paddle.full_like(x, math.nan), result)
