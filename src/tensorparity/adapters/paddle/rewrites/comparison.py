"""Comparisons, and tests for special values."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import promoted


def exactly_equal(x: Any, y: Any) -> Any:
    """Paddle's `==` calls floats equal that are less than 1e-15 apart. Its `<=` is exact."""
    floats = any(isinstance(v, paddle.Tensor) and v.is_floating_point() for v in (x, y))
    return (x <= y) & (x >= y) if floats and x is not None and y is not None else x == y


@rewrite("torch.Tensor.__eq__")
def eq(input: Any, other: Any) -> Any:
    return promoted(exactly_equal, input, other)


@rewrite("torch.Tensor.__ne__")
def ne(input: Any, other: Any) -> Any:
    equal = eq(input, other)
    return ~equal if isinstance(equal, paddle.Tensor) else not equal
