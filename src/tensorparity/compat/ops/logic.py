"""Logical and bitwise operations, and selection by a mask."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import (
    Operand,
    as_tensor_of,
    broadcast_shapes,
    cast,
    number,
    pointwise,
    result_type,
)
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.ops.promoting import Kernel, binary, operand, promoted, tensor_only, unary, wide

kernel = kernels("logic")


def _truth(tensor: Tensor) -> Tensor:
    return tensor if tensor_only(tensor)._dtype is dtypes.bool_ else tensor != 0


@api("logical_and", method=True, inplace=True, out=True)
def logical_and(input: Tensor, other: Tensor) -> Tensor:
    return bitwise_and(_truth(input), _truth(other))


@api("logical_or", method=True, inplace=True, out=True)
def logical_or(input: Tensor, other: Tensor) -> Tensor:
    return bitwise_or(_truth(input), _truth(other))


@api("logical_xor", method=True, inplace=True, out=True)
def logical_xor(input: Tensor, other: Tensor) -> Tensor:
    return bitwise_xor(_truth(input), _truth(other))


@api("logical_not", method=True, inplace=True, out=True)
def logical_not(input: Tensor) -> Tensor:
    return bitwise_not(_truth(input))


def _integer_dtype(*operands: Operand) -> dtypes.dtype:
    dtype = result_type(*operands)
    if dtype.kind >= dtypes.FLOATING:
        raise NotImplementedError(f"bitwise operations take bool and integer values, not {dtype}")
    return dtype


def _bitwise(function: Kernel, input: Any, other: Any) -> Tensor:
    input, other = operand(input), operand(other)
    if _integer_dtype(input, other) is dtypes.bool_:
        return pointwise(function, as_tensor_of(input, dtypes.bool_), as_tensor_of(other, dtypes.bool_))
    return promoted(lambda x, y: pointwise(function, x, y), input, other, floats=False)


@api("bitwise_and", method=True, inplace=True, out=True)
def bitwise_and(input: Operand, other: Operand) -> Tensor:
    return _bitwise(kernel.bitwise_and, input, other)


@api("bitwise_or", method=True, inplace=True, out=True)
def bitwise_or(input: Operand, other: Operand) -> Tensor:
    return _bitwise(kernel.bitwise_or, input, other)


@api("bitwise_xor", method=True, inplace=True, out=True)
def bitwise_xor(input: Operand, other: Operand) -> Tensor:
    return _bitwise(kernel.bitwise_xor, input, other)


@api("bitwise_not", method=True, inplace=True, out=True)
def bitwise_not(input: Tensor) -> Tensor:
    if _integer_dtype(tensor_only(input)) is dtypes.bool_:
        return pointwise(kernel.logical_not, input)
    return unary(kernel.bitwise_not, input, floats=False)


def _shifted(x: Tensor, count: Tensor, left: bool) -> Tensor:
    """A count past the width shifts every bit out, where the processor would take it modulo the width."""
    last = 8 * x._dtype.itemsize - 1
    fits = (count >= 0) & (count <= last)
    result = binary(kernel.left_shift if left else kernel.right_shift, x, count.where(fits, last))
    return result.where(fits, 0) if left else result


@api("bitwise_left_shift", method=True, inplace=True, out=True)
def bitwise_left_shift(input: Operand, other: Operand) -> Tensor:
    _integer_dtype(operand(input), operand(other))
    return promoted(lambda x, y: _shifted(x, y, left=True), input, other, floats=False)


@api("bitwise_right_shift", method=True, inplace=True, out=True)
def bitwise_right_shift(input: Operand, other: Operand) -> Tensor:
    _integer_dtype(operand(input), operand(other))
    return promoted(lambda x, y: _shifted(x, y, left=False), input, other, floats=False)


@api("where", out=True)
def where(condition: Tensor, input: Operand | None = None, other: Operand | None = None) -> Any:
    if input is None and other is None:
        return tensor_only(condition).nonzero(as_tuple=True)
    if tensor_only(condition)._dtype is not dtypes.bool_:
        if condition._dtype is not dtypes.uint8:
            raise RuntimeError(f"where takes a bool condition, not one of {condition._dtype}")
        condition = condition != 0
    return _selected(condition, input, other, result_type(input, other))


def _selected(condition: Tensor, input: Any, other: Any, dtype: dtypes.dtype) -> Tensor:
    held = dtype if dtype is dtypes.bool_ else wide(dtype)
    x, y = as_tensor_of(input, held), as_tensor_of(other, held)
    shape = broadcast_shapes(condition._shape, x._shape, y._shape)
    if dtype.is_paired:
        return call(kernel.where_pairs, condition, x, y, shape, shape=shape, paired=True)
    return cast(call(kernel.where, condition, x, y, shape, shape=shape), dtype)


@api("Tensor.where")
def where_method(self: Tensor, condition: Tensor, other: Operand) -> Any:
    return where(condition, self, other)


@api("masked_fill", method=True, inplace=True)
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    if tensor_only(mask)._dtype is not dtypes.bool_:
        raise RuntimeError(f"masked_fill takes a bool mask, not one of {mask._dtype}")
    dtype = tensor_only(input)._dtype
    if isinstance(value, Tensor):
        if value._shape:
            raise RuntimeError(f"masked_fill takes a value of rank 0, not of shape {list(value._shape)}")
        return _selected(mask, cast(value, dtype), input, dtype)
    value = number(value)
    if dtype.kind == dtypes.INTEGER and not abs(value) < 2 ** (8 * dtype.itemsize):
        raise RuntimeError(f"the value {value} cannot be converted to {dtype} without overflow")
    if dtype not in (dtypes.float32, dtypes.float64):
        return _selected(mask, value, input, dtype)
    shape = broadcast_shapes(input._shape, mask._shape)
    return call(kernel.masked_fill, input, mask, float(value.real), shape, shape=shape)
