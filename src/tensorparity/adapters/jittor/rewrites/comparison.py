"""Comparisons, and tests for special values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .promotion import promoted


def compare(relation: Callable[..., Any], x: Any, y: Any) -> Any:
    """Kernels are built on the promise that no NaN exists. Only isnan is not."""

    def widened(operand: Any) -> Any:  # a half beside a number does not compile
        return (
            operand.float32() if isinstance(operand, jt.Var) and "float16" in str(operand.dtype) else operand
        )

    result = promoted(lambda first, second: relation(widened(first), widened(second)), x, y)
    for operand in (x, y):
        if isinstance(operand, jt.Var) and operand.dtype.is_float():
            unordered = jt.isnan(operand)
            result = result | unordered if relation is operator.ne else result & unordered.logical_not()
    return result


@rewrite("torch.Tensor.__eq__", "torch.eq", "torch.Tensor.eq")
def eq(input: Any, other: Any) -> Any:
    return compare(operator.eq, input, other)


@rewrite("torch.Tensor.__ne__", "torch.ne", "torch.Tensor.ne")
def ne(input: Any, other: Any) -> Any:
    return compare(operator.ne, input, other)


@rewrite("torch.Tensor.__lt__", "torch.lt", "torch.Tensor.lt")
def lt(input: Any, other: Any) -> Any:
    return compare(operator.lt, input, other)


@rewrite("torch.Tensor.__le__", "torch.le", "torch.Tensor.le")
def le(input: Any, other: Any) -> Any:
    return compare(operator.le, input, other)


@rewrite("torch.Tensor.__gt__", "torch.gt", "torch.Tensor.gt")
def gt(input: Any, other: Any) -> Any:
    return compare(operator.gt, input, other)


@rewrite("torch.Tensor.__ge__", "torch.ge", "torch.Tensor.ge")
def ge(input: Any, other: Any) -> Any:
    return compare(operator.ge, input, other)


@rewrite("torch.isinf")
def isinf(input: Any) -> Any:
    return jt.isinf(input * jt.array(1e-300, "float64") if input.dtype == "float64" else input)


@rewrite("torch.isfinite")
def isfinite(input: Any) -> Any:
    return (isinf(input) | jt.isnan(input)).logical_not()


@rewrite("torch.equal", "torch.Tensor.equal")
def equal(input: Any, other: Any) -> Any:
    return input.shape == other.shape and (input.numel() == 0 or bool(eq(input, other).all()))


@rewrite("torch.isclose", "torch.Tensor.isclose")
def isclose(input: Any, other: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    close = eq(input, other) | (isfinite(other) & le((input - other).abs(), atol + rtol * other.abs()))
    return close | (jt.isnan(input) & jt.isnan(other)) if equal_nan else close


@rewrite("torch.allclose", "torch.Tensor.allclose")
def allclose(input: Any, other: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    close = isclose(input, other, rtol, atol, equal_nan)
    return close.numel() == 0 or bool(close.all())
