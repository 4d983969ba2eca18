"""Arithmetic operators. On float32 and float64, `+ - * /` reach Paddle's own unchanged."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import promoted


@rewrite("torch.Tensor.__add__")
def plus(x: Any, y: Any) -> Any:
    return promoted(operator.add, x, y)


@rewrite("torch.Tensor.__sub__")
def minus(x: Any, y: Any) -> Any:
    return promoted(operator.sub, x, y)


@rewrite("torch.Tensor.__mul__", "torch.mul", "torch.Tensor.mul")
def times(input: Any, other: Any) -> Any:
    return promoted(operator.mul, input, other)


@rewrite("torch.Tensor.__truediv__", "torch.true_divide", "torch.Tensor.true_divide")
def true_divide(input: Any, other: Any) -> Any:
    return promoted(operator.truediv, input, other, floating=True)


def is_integer(value: Any) -> bool:
    return isinstance(value, paddle.Tensor) and value.is_integer()


@rewrite("torch.Tensor.__floordiv__", "torch.floor_divide", "torch.Tensor.floor_divide")
def floor_divide(input: Any, other: Any) -> Any:
    def quotient(x: Any, y: Any) -> Any:
        if not is_integer(y):  # with a number, a 0-d tensor would gain an axis
            return x // (y if isinstance(y, paddle.Tensor) else paddle.full([], y, x.dtype))
        sign = 1 - 2 * (y == -1).astype(y.dtype)  # the lowest integer over -1 kills the process
        return (x * sign) // (y * sign)

    return promoted(quotient, input, other)


@rewrite("torch.Tensor.__mod__", "torch.remainder", "torch.Tensor.remainder")
def remainder(input: Any, other: Any) -> Any:
    # The lowest integer modulo -1 kills the process, and modulo 1 is the same.
    return promoted(lambda x, y: x % (paddle.where(y == -1, -y, y) if is_integer(y) else y), input, other)


@rewrite("torch.Tensor.__pow__", "torch.pow", "torch.Tensor.pow")
def power(input: Any, exponent: Any) -> Any:
    if is_integer(input) and isinstance(exponent, int) and exponent > 0:  # Paddle would go through a double
        return functools.reduce(times, [input] * exponent, 1)
    result = promoted(operator.pow, input, exponent)
    is_odd = isinstance(exponent, int) and exponent % 2 and result.dtype == paddle.float32
    return paddle.copysign(result, input.detach()) if is_odd else result  # Paddle loses the sign of -inf


def in_place(function: Callable[..., Any], x: Any, *arguments: Any, **options: Any) -> Any:
    """Write the result of `function` into `x`."""
    if not isinstance(x, paddle.Tensor):
        return function(x, *arguments, **options)
    result = function(x.clone(), *arguments, **options)  # the gradient may need the old values
    if result.shape != x.shape or result.is_floating_point() > x.is_floating_point():
        raise RuntimeError(f"a {result.dtype} result of shape {result.shape} does not fit the tensor")
    paddle.assign(result.astype(x.dtype), x)
    return x


@rewrite("torch.Tensor.__iadd__")
def plus_in_place(x: Any, y: Any) -> Any:
    return in_place(plus, x, y)


@rewrite("torch.Tensor.__isub__")
def minus_in_place(x: Any, y: Any) -> Any:
    return in_place(minus, x, y)


@rewrite("torch.Tensor.__imul__", "torch.Tensor.mul_")
def times_in_place(input: Any, other: Any) -> Any:
    return in_place(times, input, other)


@rewrite("torch.Tensor.__itruediv__")
def divide_in_place(x: Any, y: Any) -> Any:
    return in_place(true_divide, x, y)
