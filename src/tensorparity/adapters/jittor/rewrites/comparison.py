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
    result = promoted(relation, x, y)
    for operand in (x, y):
        if isinstance(operand, jt.Var) and operand.dtype.is_float():
            unordered = jt.isnan(operand)
            result = result | unordered if relation is operator.ne else result & unordered.logical_not()
    return result


@rewrite("torch.Tensor.__eq__")
def eq(input: Any, other: Any) -> Any:
    return compare(operator.eq, input, other)


@rewrite("torch.Tensor.__ne__")
def ne(input: Any, other: Any) -> Any:
    return compare(operator.ne, input, other)


@rewrite("torch.Tensor.__lt__")
def lt(input: Any, other: Any) -> Any:
    return compare(operator.lt, input, other)


@rewrite("torch.Tensor.__le__")
def le(input: Any, other: Any) -> Any:
    return compare(operator.le, input, other)


@rewrite("torch.Tensor.__gt__")
def gt(input: Any, other: Any) -> Any:
    return compare(operator.gt, input, other)


@rewrite("torch.Tensor.__ge__")
def ge(input: Any, other: Any) -> Any:
    return compare(operator.ge, input, other)
