"""Arithmetic operators. On float32, `+ - * /` reach Jittor's own unchanged."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .promotion import broadcast, common_dtype, promoted, strictly


@rewrite("torch.Tensor.__add__")
def plus(x: Any, y: Any) -> Any:
    return promoted(operator.add, x, y)


@rewrite("torch.Tensor.__sub__")
def minus(x: Any, y: Any) -> Any:
    return promoted(operator.sub, x, y)


@rewrite("torch.Tensor.__mul__", "torch.mul", "torch.Tensor.mul")
def times(input: Any, other: Any) -> Any:
    return promoted(operator.mul, input, other)


@rewrite("torch.Tensor.__truediv__")
def over(x: Any, y: Any) -> Any:
    return promoted(operator.truediv, x, y, floating=True)


def truncated_division(x: Any, y: Any) -> tuple[Any, Any]:
    """The quotient towards zero and what is left, which is exact for float32 quotients up to 2**29."""
    if x.dtype.is_float():
        ratio = (x / y).stop_grad()
        quotient = jt.ternary(ratio < 0, ratio.ceil(), ratio.floor())
        return quotient, x - quotient * jt.ternary(quotient == 0, quotient, y)
    # A divisor of 0 kills the process, and so does the lowest integer over -1.
    if y.numel() and (y == 0).any():
        raise ZeroDivisionError("integer division by zero")
    safe = jt.ternary(y == -1, -y, y)
    return jt.ternary(y == -1, -x, x // safe), x % safe


def as_double(value: Any) -> Any:
    return value.float64() if isinstance(value, jt.Var) else jt.array(value, "float64")


def divided(x: Any, y: Any, *, floor: bool, remainder: bool) -> Any:
    dtype = common_dtype(x, y)
    floats = "float" in dtype

    def compute(x: Any, y: Any) -> Any:
        x, y = broadcast(*[as_double(v) if floats else v for v in (x, y)])
        quotient, rest = truncated_division(x, y)
        if floats and not floor and not remainder:  # PyTorch rounds the quotient before it truncates
            rounded = as_double((x / y).detach().cast(dtype))
            return jt.ternary(rounded.abs() == quotient.abs() + 1, rounded, quotient)
        if not floor:
            return rest if remainder else quotient
        crosses = (rest != 0) & ((x < 0) != (y < 0))
        if remainder:
            return jt.ternary(crosses, rest + y, rest)
        quotient = quotient - crosses.cast(quotient.dtype)
        return jt.ternary((x.abs() == math.inf) & (y != 0), rest, quotient) if floats else quotient

    return (strictly if floats else promoted)(compute, x, y)


@rewrite("torch.Tensor.__floordiv__", "torch.floor_divide", "torch.Tensor.floor_divide")
def floor_divide(input: Any, other: Any) -> Any:
    return divided(input, other, floor=True, remainder=False)


@rewrite("torch.Tensor.__mod__", "torch.remainder", "torch.Tensor.remainder")
def modulo(input: Any, other: Any) -> Any:
    return divided(input, other, floor=True, remainder=True)


@rewrite("torch.Tensor.__pow__", "torch.pow", "torch.Tensor.pow")
def power(input: Any, exponent: Any) -> Any:
    if isinstance(exponent, int) and exponent > 0 and (exponent == 2 or not input.dtype.is_float()):
        return functools.reduce(times, [input] * exponent)  # Jittor's pow takes integers through a double
    if isinstance(input, jt.Var) and isinstance(exponent, jt.Var):
        # Where one operand is 0, the gradient for the other is 0 and not 0 * inf.
        x, y = broadcast(input, exponent)
        input, exponent = jt.ternary(y == 0, x.detach(), x), jt.ternary(x == 0, y.detach(), y)
    elif not isinstance(exponent, jt.Var) and exponent == 0:
        input = input.detach()
    return promoted(operator.pow, input, exponent)


def in_place(function: Callable[..., Any], x: Any, *arguments: Any, **options: Any) -> Any:
    """Write the result of `function` into `x`."""
    result = function(x, *arguments, **options)
    if not isinstance(x, jt.Var):
        return result
    if result.shape != x.shape or result.dtype.is_float() > x.dtype.is_float():
        raise RuntimeError(f"a {result.dtype} result of shape {result.shape} does not fit the variable")
    stays_trainable = x.requires_grad and jt.flags.no_grad
    x.assign(result.cast(x.dtype))
    return x.start_grad() if stays_trainable else x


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
    return in_place(over, x, y)
