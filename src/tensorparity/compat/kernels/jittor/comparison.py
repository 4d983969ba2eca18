"""Comparisons. Jittor builds its CPU kernels on the promise that no NaN exists, so floats get their own."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.formulas import evaluated, number


def _relation(native: Callable[[Any, Any], Any], symbol: str) -> Callable[[Any, Any], Any]:
    unordered = "((past_infinity(x) > 0) | (past_infinity(y) > 0))"
    expression = f"{unordered} | (x != y)" if symbol == "!=" else f"!{unordered} & (x {symbol} y)"

    def compare(x: Any, y: Any) -> Any:
        x, y = number(x, y), number(y, x)
        if jt.flags.use_cuda or not x.dtype.is_float():
            return native(x, y)
        if x.shape == y.shape or y.numel() == 1:
            return evaluated(expression, [x, y], "bool")
        has_nan = isnan(x) | isnan(y)  # broadcast operands need not be written out
        return native(x, y) | has_nan if symbol == "!=" else native(x, y) & has_nan.logical_not()

    return compare


eq = _relation(operator.eq, "==")
ne = _relation(operator.ne, "!=")
lt = _relation(operator.lt, "<")
le = _relation(operator.le, "<=")
gt = _relation(operator.gt, ">")
ge = _relation(operator.ge, ">=")


def _test(expression: str) -> Callable[[Any], Any]:
    return lambda x: evaluated(expression, [x], "bool")


isnan = _test("past_infinity(x) > 0")
isinf = _test("past_infinity(x) == 0")
is_not_finite = _test("past_infinity(x) >= 0")
signbit = _test("bits(x) < 0")
