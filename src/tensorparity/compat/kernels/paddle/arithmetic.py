"""Arithmetic on two tensors of one dtype, or on a tensor and a Python number."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base


def as_tensor(value: Any, like: Any) -> Any:
    return value if isinstance(value, paddle.Tensor) else base.full((), value, like.dtype)


def exactly(value: Any, like: Any) -> Any:
    """Operators pass a number through a double, which cannot hold every int64."""
    return as_tensor(value, like) if type(value) in (int, complex) and abs(value) >= 2**31 else value


def add(x: Any, y: Any) -> Any:
    return exactly(x, y) + exactly(y, x)


def subtract(x: Any, y: Any) -> Any:
    return exactly(x, y) - exactly(y, x)


def multiply(x: Any, y: Any) -> Any:
    return exactly(x, y) * exactly(y, x)


def divide(x: Any, y: Any) -> Any:
    """The operator multiplies by a number's reciprocal, so that 41 / 41 is less than 1."""
    if type(y) is float and math.frexp(y)[0] == 0.5 and 1e-30 < y < 1e30:
        return x / y
    return as_tensor(x, y) / as_tensor(y, x)


def negative(x: Any) -> Any:
    return paddle.scale(x, -1.0, -0.0)  # with a bias of 0.0, no result is -0.0


def square(x: Any) -> Any:
    return paddle.square(x)


def power(x: Any, y: Any) -> Any:
    if type(y) is float and x.dtype == paddle.float64 and y % 0.25:  # a number would pass through float32
        return x ** as_tensor(y, x)
    if type(y) is float and y % 2 == 1:  # in a vector loop, an odd power of -inf loses its sign
        return x ** (y - 1) * x if y > 0 else x**y
    return x**y


def floor_divide(x: Any, y: Any) -> Any:
    if x.is_floating_point():
        return paddle.floor_divide(x, y)
    sign = 1 - 2 * (y == -1).astype(y.dtype)  # the lowest integer over -1 kills the process
    return paddle.floor_divide(x * sign, y * sign)


def truncating_divide(x: Any, y: Any) -> Any:
    return paddle.trunc(x / y) if x.is_floating_point() else floor_divide(x - fmod(x, y), y)


def remainder(x: Any, y: Any) -> Any:
    return paddle.remainder(x, y if x.is_floating_point() else paddle.where(y == -1, -y, y))


def fmod(x: Any, y: Any) -> Any:
    differ = (x < 0) != (y < 0)
    if x.is_floating_point():  # with the sign of x, the floored remainder is the truncated one
        return paddle.remainder(x, paddle.where(differ, -y, y))
    floored = remainder(x, y)
    return paddle.where((floored != 0) & differ, floored - y, floored)
