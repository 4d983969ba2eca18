"""Sums, products, quotients and powers."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import (
    Number,
    Operand,
    as_tensor_of,
    cast,
    number,
    result_type,
)
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.promoting import (
    binary,
    differentiated,
    export_in_place,
    flat,
    in_double,
    operand,
    promoted,
    real_only,
    tensor_only,
    unary,
)

kernel = kernels("arithmetic")


def _is_bool(value: Any) -> bool:
    return value._dtype is dtypes.bool_ if isinstance(value, Tensor) else isinstance(value, bool)


def _factor(value: Any, *operands: Any) -> Number:
    value, dtype = number(value), result_type(*operands)
    if isinstance(value, float | complex) and dtype.kind < dtypes.FLOATING:
        raise RuntimeError(f"the factor {value} is not an integer, and the tensors are of {dtype}")
    return value


@api("add", method=True, inplace=True, out=True, factors="alpha")
def add(input: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    if type(alpha) is int and alpha == 1:
        return binary(kernel.add, input, other)
    factor = _factor(alpha, input, other)
    return promoted(lambda x, y: x + y * factor, input, other, floats=False)


@api("sub", "subtract", method=True, inplace=True, out=True, factors="alpha")
def sub(input: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    if _is_bool(input) or _is_bool(other):
        raise RuntimeError("bool values cannot be subtracted: use ^ for two masks, and ~ to invert one")
    if type(alpha) is int and alpha == 1:
        return binary(kernel.subtract, input, other)
    factor = _factor(alpha, input, other)
    return promoted(lambda x, y: x - y * factor, input, other, floats=False)


@api("rsub", factors="alpha")
def rsub(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    return sub(other, input, alpha=alpha)


@api("mul", "multiply", method=True, inplace=True, out=True)
def mul(input: Operand, other: Operand) -> Tensor:
    return binary(kernel.multiply, input, other)


@api("neg", "negative", method=True, inplace=True, out=True)
def neg(input: Tensor) -> Tensor:
    if _is_bool(input):
        raise RuntimeError("a bool tensor cannot be negated: use ~ to invert a mask")
    return unary(kernel.negative, input, floats=False)


@api("positive", method=True, aliases=True)
def positive(input: Tensor) -> Tensor:
    if _is_bool(input):
        raise RuntimeError("+ does not take a bool tensor")
    return tensor_only(input)


@api("true_divide", method=True, inplace=True, out=True)
def true_divide(input: Operand, other: Operand) -> Tensor:
    input, other = operand(input), operand(other)
    if result_type(input, other).kind >= dtypes.FLOATING:
        return binary(kernel.divide, input, other)
    # A whole quotient must come out whole, and Jittor's float32 division is an estimate.
    quotient = binary(kernel.divide, as_tensor_of(input, dtypes.float64), other)
    return cast(quotient, dtypes.get_default_dtype())


@api("div", "divide", method=True, inplace=True, out=True)
def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is None:
        return true_divide(input, other)
    if rounding_mode not in ("floor", "trunc"):
        raise RuntimeError(f"rounding_mode must be None, 'floor' or 'trunc', not {rounding_mode!r}")
    rounded = kernel.floor_divide if rounding_mode == "floor" else kernel.truncating_divide
    return _divided(differentiated(rounded, flat, flat), input, other)


def _divided(formula: Any, input: Any, other: Any) -> Tensor:
    input, other = operand(input), operand(other)
    real_only("rounded division", input, other)
    dtype = result_type(input, other)
    if dtype is dtypes.bool_:
        raise NotImplementedError("rounded division takes no bool tensors")
    # A zero would kill the process.
    if dtype.kind == dtypes.INTEGER and (
        bool((other == 0).any()) if isinstance(other, Tensor) else other == 0
    ):
        raise RuntimeError("ZeroDivisionError: integer division by zero")
    return promoted(formula, input, other, floats=False)


@api("floor_divide", method=True, inplace=True, out=True)
def floor_divide(input: Operand, other: Operand) -> Tensor:
    return div(input, other, rounding_mode="floor")


@api("remainder", method=True, inplace=True, out=True)
def remainder(input: Operand, other: Operand) -> Tensor:
    formula = differentiated(kernel.remainder, lambda g, x, y: g, lambda g, x, y: -g * (x // y))
    return _divided(formula, input, other)


@api("fmod", method=True, inplace=True, out=True)
def fmod(input: Tensor, other: Operand) -> Tensor:
    formula = differentiated(
        kernel.fmod, lambda g, x, y: g, lambda g, x, y: -g * div(x, y, rounding_mode="trunc")
    )
    return _divided(formula, input, other)


@api("pow", method=True, inplace=True, out=True)
def pow(input: Operand, exponent: Operand) -> Tensor:
    input, exponent = operand(input), operand(exponent)
    dtype = result_type(input, exponent)
    if isinstance(exponent, Tensor):
        formula = _tensor_power if dtype.kind >= dtypes.FLOATING else _integer_power
        return promoted(formula, input, exponent, floats=False)
    if dtype.kind < dtypes.FLOATING and exponent.real < 0:
        raise RuntimeError("integers cannot be raised to a negative integer power")
    base = cast(tensor_only(input), dtype)
    if dtype.kind < dtypes.FLOATING or exponent in (1, 2, 3):
        return promoted(lambda x: _multiplied_out(x, int(exponent.real)), base, floats=False)
    if exponent in (0.5, -0.5, -1):
        return base.sqrt() if exponent == 0.5 else base.rsqrt() if exponent == -0.5 else base.reciprocal()
    if exponent == 0:
        return base.masked_fill(as_tensor_of(True, dtypes.bool_), 1)
    return binary(kernel.power, base, exponent)


def _multiplied_out(x: Tensor, count: int) -> Tensor:
    """Faster than the frameworks' own powers, which also take integers through a double."""
    if count < 2:
        return x if count else x * 0 + 1
    square = unary(kernel.square, _multiplied_out(x, count // 2), floats=False)
    return square * x if count % 2 else square


def _integer_power(x: Tensor, y: Tensor) -> Tensor:
    result, factor = as_tensor_of(1, x._dtype), x
    for bit in range(7):
        result, factor = (result * factor).where((y >> bit) & 1 != 0, result), factor * factor
    # Past that, all but 0, 1 and -1 have overflowed or vanished.
    return result.where((y >= 0) & (y < 128) | (x.abs() == 1), 0)


def _tensor_power(x: Tensor, y: Tensor) -> Tensor:
    if x._dtype.is_complex:
        return binary(kernel.power, x, y)
    return differentiated(
        kernel.power,
        lambda g, x, y: g * (y * x ** (y - 1).where(y != 0, 1)),
        lambda g, x, y: g * (x**y * x.where((x != 0) | (y < 0), 1).log()),
    )(x, y)


@api("float_power", method=True, inplace=True, out=True)
def float_power(input: Operand, exponent: Operand) -> Tensor:
    dtype = dtypes.promote_types(result_type(input, exponent), dtypes.float64)
    return pow(
        as_tensor_of(input, dtype), cast(exponent, dtype) if isinstance(exponent, Tensor) else exponent
    )


@api("square", method=True, inplace=True, out=True)
def square(input: Tensor) -> Tensor:
    return pow(input, 2)


@api("addcmul", method=True, inplace=True, out=True, factors="value")
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    factor = _factor(value, input, tensor1, tensor2)
    if factor != 1 and result_type(input, tensor1, tensor2).is_floating_point:
        return in_double(lambda x, y, z: x + y * factor * z, input, tensor1, tensor2)
    return promoted(
        lambda x, y, z: x + (y if factor == 1 else y * factor) * z, input, tensor1, tensor2, floats=False
    )


@api("addcdiv", method=True, inplace=True, out=True, factors="value")
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    if result_type(tensor1, tensor2).kind < dtypes.FLOATING:
        raise RuntimeError("addcdiv does not divide integers: cast tensor1 or tensor2 to a floating dtype")
    factor = number(value)
    return in_double(lambda x, y, z: x + y * factor / z, input, tensor1, tensor2)


@api("lerp", method=True, inplace=True, out=True)
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """Measured from the nearer end, so that a weight of 0 or 1 gives that end exactly."""
    if tensor_only(input)._dtype is not tensor_only(end)._dtype or input._dtype.kind < dtypes.FLOATING:
        raise RuntimeError(f"lerp takes two ends of one floating dtype, not {input._dtype} and {end._dtype}")
    if isinstance(weight, Tensor):
        return promoted(_from_nearer_end, input, end, weight)
    share = number(weight)
    if abs(share) < 0.5:
        return promoted(lambda x, y: x + (y - x) * share, input, end)
    return promoted(lambda x, y: y - (y - x) * (1 - share), input, end)


def _from_nearer_end(x: Tensor, y: Tensor, weight: Tensor) -> Tensor:
    is_early = weight.abs() < 0.5
    return x.where(is_early, y) + (y - x) * weight.where(is_early, weight - 1)


export_in_place("neg negative square")
