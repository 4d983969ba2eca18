"""Comparisons of two tensors of one dtype, or of a tensor and a Python number."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.arithmetic import as_tensor


def lt(x: Any, y: Any) -> Any:
    return paddle.less_than(as_tensor(x, y), as_tensor(y, x))


def le(x: Any, y: Any) -> Any:
    return paddle.less_equal(as_tensor(x, y), as_tensor(y, x))


def gt(x: Any, y: Any) -> Any:
    return paddle.greater_than(as_tensor(x, y), as_tensor(y, x))


def ge(x: Any, y: Any) -> Any:
    return paddle.greater_equal(as_tensor(x, y), as_tensor(y, x))


def eq(x: Any, y: Any) -> Any:
    """Paddle's `==` calls floats equal that are less than 1e-15 apart."""
    x, y = as_tensor(x, y), as_tensor(y, x)
    return le(x, y) & ge(x, y) if x.is_floating_point() else x == y


def ne(x: Any, y: Any) -> Any:
    return paddle.logical_not(eq(x, y))


isnan = paddle.isnan
isinf = paddle.isinf


def is_not_finite(x: Any) -> Any:
    return paddle.logical_not(paddle.isfinite(x))


def signbit(x: Any) -> Any:
    return paddle.copysign(paddle.ones_like(x), x.detach()) < 0
