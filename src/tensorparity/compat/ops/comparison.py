"""Comparisons, and tests for special values."""

from __future__ import annotations

import math

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import Operand, as_tensor_of, cast, filled, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.ops.promoting import Kernel, binary, operand, real_only, tensor_only, unary

kernel = kernels("comparison")


def _compared(relation: Kernel, input: Operand, other: Operand) -> Tensor:
    input, other = operand(input), operand(other)
    dtype = result_type(input, other)
    if dtype.is_complex:
        if relation not in (kernel.eq, kernel.ne):
            raise NotImplementedError("complex values have no order")
        x, y = as_tensor_of(input, dtype), as_tensor_of(other, dtype)
        same = (x.real == y.real) & (x.imag == y.imag)
        return same if relation is kernel.eq else ~same
    if dtype.is_floating_point and dtype.itemsize == 2:  # a number is rounded to half precision too
        input, other = as_tensor_of(input, dtype), as_tensor_of(other, dtype)
    return binary(relation, input, other)


@api("eq", method=True, inplace=True, out=True)
def eq(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.eq, input, other)


@api("ne", "not_equal", method=True, inplace=True, out=True)
def ne(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.ne, input, other)


@api("lt", "less", method=True, inplace=True, out=True)
def lt(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.lt, input, other)


@api("le", "less_equal", method=True, inplace=True, out=True)
def le(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.le, input, other)


@api("gt", "greater", method=True, inplace=True, out=True)
def gt(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.gt, input, other)


@api("ge", "greater_equal", method=True, inplace=True, out=True)
def ge(input: Tensor, other: Operand) -> Tensor:
    return _compared(kernel.ge, input, other)


def _tested(test: Kernel, input: Tensor) -> Tensor:
    """No integer passes. A complex value does if either part does."""
    if tensor_only(input)._dtype.is_complex:
        return _tested(test, input.real) | _tested(test, input.imag)
    return unary(test, input) if input._dtype.is_floating_point else filled(input._shape, False, dtypes.bool_)


@api("isnan", method=True)
def isnan(input: Tensor) -> Tensor:
    return _tested(kernel.isnan, input)


@api("isinf", method=True)
def isinf(input: Tensor) -> Tensor:
    return _tested(kernel.isinf, input)


@api("isfinite", method=True)
def isfinite(input: Tensor) -> Tensor:
    return ~_tested(kernel.is_not_finite, input)


@api("isposinf", method=True, out=True)
def isposinf(input: Tensor) -> Tensor:
    real_only("isposinf", input)
    return eq(input, math.inf)


@api("isneginf", method=True, out=True)
def isneginf(input: Tensor) -> Tensor:
    real_only("isneginf", input)
    return eq(input, -math.inf)


@api("isreal", method=True)
def isreal(input: Tensor) -> Tensor:
    return eq(input.imag, 0) if input._dtype.is_complex else filled(input._shape, True, dtypes.bool_)


@api("signbit", method=True, out=True)
def signbit(input: Tensor) -> Tensor:
    real_only("signbit", input)
    return unary(kernel.signbit, input)


@api("equal", method=True)
def equal(input: Tensor, other: Tensor) -> bool:
    return tensor_only(input)._shape == tensor_only(other)._shape and bool(eq(input, other).all())


@api("isclose", method=True)
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Tensor:
    if tensor_only(input)._dtype is not tensor_only(other)._dtype:
        raise RuntimeError(f"isclose takes tensors of one dtype, not {input._dtype} and {other._dtype}")
    if rtol < 0 or atol < 0:
        raise RuntimeError(f"rtol and atol cannot be negative, but are {rtol} and {atol}")
    x, y = constant(input), constant(other)
    close = eq(x, y) | (isnan(x) & isnan(y)) if equal_nan else eq(x, y)
    if not rtol and not atol:
        return close
    if x._dtype.kind < dtypes.FLOATING:
        x, y = (cast(value, dtypes.get_default_dtype()) for value in (x, y))
    gap = (x - y).abs()
    return close | (isfinite(gap) & (gap <= (y * rtol).abs() + atol))


@api("allclose", method=True)
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> bool:
    return bool(isclose(input, other, rtol, atol, equal_nan).all())
