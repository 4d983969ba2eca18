"""The larger or smaller of two variables, and a variable held between two numbers."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.kernels.jittor import base
from tensorparity.compat.kernels.jittor.formulas import expanded, fast, number, right, select, with_slope

_larger = fast("unless_nan(x, unless_nan(y, max(x, y)))")
_smaller = fast("unless_nan(x, unless_nan(y, min(x, y)))")
clamped = fast("unless_nan(x, x < y ? y : x > z ? z : x)")


def _shared(x: Any, y: Any, result: Any) -> Any:
    """Equal operands share the gradient."""
    if not base.is_recording() or (x.is_stop_grad() and y.is_stop_grad()):
        return result
    x, y = expanded(x, result.shape), expanded(y, result.shape)

    def rule(incoming: list[Any]) -> list[Any]:
        share = select(x == y, incoming[0] * 0.5, incoming[0])
        return [select(x == result, share, 0.0), select(y == result, share, 0.0)]

    return base.custom([x, y], [result], rule)[0]


def maximum(x: Any, y: Any) -> Any:
    return _shared(x, y, _larger(x, y)) if x.dtype.is_float() else x.maximum(y)


def minimum(x: Any, y: Any) -> Any:
    return _shared(x, y, _smaller(x, y)) if x.dtype.is_float() else x.minimum(y)


def clamp(x: Any, low: Any, high: Any) -> Any:
    """`low` is not above `high`. Unlike in Jittor's own, NaN stays and a bound has the whole gradient."""
    if not x.dtype.is_float():
        x = x if low is None else x.maximum(number(low, x))
        return x if high is None else x.minimum(number(high, x))
    low, high = -math.inf if low is None else low, math.inf if high is None else high

    def slope(x: Any) -> Any:
        return select(x < right(low, x), 0.0, select(x > right(high, x), number(0.0, x), 1.0))

    return with_slope(x, clamped(x, low, high), slope)
