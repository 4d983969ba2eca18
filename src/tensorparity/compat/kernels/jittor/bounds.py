"""The larger or smaller of two variables, and a variable held between two numbers."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.kernels.jittor.comparison import gt, lt
from tensorparity.compat.kernels.jittor.formulas import number, right, select


def _chosen(x: Any, y: Any, x_wins: Any, y_wins: Any) -> Any:
    """Where neither wins, the two share the gradient, or one is NaN and so is the result."""
    tie = x * right(0.5, x) + y * right(0.5, x) if x.dtype.is_float() else x
    return select(x_wins, x, select(y_wins, y, tie))


def maximum(x: Any, y: Any) -> Any:
    x, y = number(x, y), number(y, x)
    return _chosen(x, y, gt(x, y), lt(x, y))


def minimum(x: Any, y: Any) -> Any:
    x, y = number(x, y), number(y, x)
    return _chosen(x, y, lt(x, y), gt(x, y))


def clamp(x: Any, low: Any, high: Any) -> Any:
    """`low` is not above `high`. NaN stays, and a bound itself has the whole gradient."""
    result = x if low is None else select(lt(x, low), low, x)
    return result if high is None else select(gt(x, high), high, result)
