"""Functions of one variable."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.formulas import (
    exact,
    fast,
    number,
    select,
    with_slope,
    with_slope_of_result,
)

floor = jt.floor
ceil = jt.ceil
sqrt = jt.sqrt
exp = jt.exp
log = jt.log
expm1 = fast("expm1(x)")
log2 = exact("log2(x)")
log10 = exact("log10(x)")
log1p = fast("log1p(x)")
_reciprocal = exact("1 / x")
_rsqrt = exact("1 / sqrt(x)")
_rounded_up = exact("isinf(x * y) ? x : rint(x * y) / y")
_rounded_down = exact("rint(x / y) * y")


def absolute(x: Any) -> Any:
    """With a gradient of 0 at 0, where Jittor's is 1."""
    if not x.dtype.is_float():
        return x.abs()
    return with_slope(x, x.abs(), lambda x: select(x == 0.0, 0.0, select(x > 0.0, number(1.0, x), -1.0)))


def trunc(x: Any) -> Any:
    return select(x < 0, x.ceil(), x.floor())


def round_to_even(x: Any) -> Any:
    """Jittor takes a half away from zero."""
    return select((x - x.round()).abs() == 0.5, (x * 0.5).round() * 2, x.round())


def round_to_decimals(x: Any, decimals: int) -> Any:
    rounded = (_rounded_up if decimals > 0 else _rounded_down)(x, number(10.0 ** abs(decimals), x))
    return select(jt.zeros(x.shape, "bool"), x, rounded)  # with a gradient of 0


def reciprocal(x: Any) -> Any:
    """Jittor's division refines an estimate, which gives NaN for 0 and for inf."""
    return with_slope_of_result(x, _reciprocal(x), lambda y: -(y * y))


def rsqrt(x: Any) -> Any:
    return with_slope_of_result(x, _rsqrt(x), lambda y: y * y * y * -0.5)


def logistic(x: Any) -> Any:
    """Jittor's own stops at sigmoid(-30). Here no term overflows, in the gradient either."""
    small = select(x < 0.0, x, -x).exp()
    return select(x < 0.0, small, 1.0) / (small + 1.0)


def sigmoid(x: Any) -> Any:
    return with_slope_of_result(x, logistic(x), lambda y: y - y * y)


def tanh(x: Any) -> Any:
    """Jittor's gradient divides by cosh(x) ** 2, which overflows."""
    return with_slope_of_result(x, x.tanh(), lambda y: number(1.0, y) - y * y)
