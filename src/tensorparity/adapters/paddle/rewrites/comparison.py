"""Comparisons, and tests for special values."""

from __future__ import annotations

import operator
from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import promoted


def exactly_equal(x: Any, y: Any) -> Any:
    """Paddle's `==` calls floats equal that are less than 1e-15 apart. Its `<=` is exact."""
    floats = any(isinstance(v, paddle.Tensor) and v.is_floating_point() for v in (x, y))
    return (x <= y) & (x >= y) if floats and x is not None and y is not None else x == y


@rewrite("torch.Tensor.__eq__", "torch.eq", "torch.Tensor.eq")
def eq(input: Any, other: Any) -> Any:
    return promoted(exactly_equal, input, other)


@rewrite("torch.Tensor.__ne__", "torch.ne", "torch.Tensor.ne")
def ne(input: Any, other: Any) -> Any:
    equal = eq(input, other)
    return ~equal if isinstance(equal, paddle.Tensor) else not equal


@rewrite("torch.Tensor.__lt__", "torch.lt", "torch.Tensor.lt")
def lt(input: Any, other: Any) -> Any:
    return promoted(operator.lt, input, other)


@rewrite("torch.Tensor.__le__", "torch.le", "torch.Tensor.le")
def le(input: Any, other: Any) -> Any:
    return promoted(operator.le, input, other)


@rewrite("torch.Tensor.__gt__", "torch.gt", "torch.Tensor.gt")
def gt(input: Any, other: Any) -> Any:
    return promoted(operator.gt, input, other)


@rewrite("torch.Tensor.__ge__", "torch.ge", "torch.Tensor.ge")
def ge(input: Any, other: Any) -> Any:
    return promoted(operator.ge, input, other)


@rewrite("torch.equal", "torch.Tensor.equal")
def equal(input: Any, other: Any) -> Any:
    return input.shape == other.shape and bool(eq(input, other).all())


@rewrite("torch.allclose", "torch.Tensor.allclose")
def allclose(input: Any, other: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    return bool(isclose(input, other, rtol, atol, equal_nan).all())


@rewrite("torch.isclose", "torch.Tensor.isclose")
def isclose(input: Any, other: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    close = eq(input, other) | (paddle.isfinite(other) & ((input - other).abs() <= atol + rtol * other.abs()))
    return close | (paddle.isnan(input) & paddle.isnan(other)) if equal_nan else close
