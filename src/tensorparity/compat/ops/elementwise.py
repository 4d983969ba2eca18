"""Functions of one tensor: signs, rounding, roots, exponentials and logarithms."""

from __future__ import annotations

import math

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import as_tensor_of, cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.ops.promoting import (
    Kernel,
    differentiated,
    export_in_place,
    floats_only,
    in_double,
    promoted,
    real_only,
    tensor_only,
    unary,
)

kernel = kernels("elementwise")
_LARGEST = {
    dtypes.float16: 65504.0,
    dtypes.bfloat16: (2 - 2**-7) * 2.0**127,
    dtypes.float32: (2 - 2**-23) * 2.0**127,
    dtypes.float64: (2 - 2**-52) * 2.0**1023,
}


@api("abs", "absolute", method=True, inplace=True, out=True)
def abs(input: Tensor) -> Tensor:
    if tensor_only(input)._dtype is dtypes.bool_:
        raise NotImplementedError("abs takes no bool tensor")
    return unary(kernel.absolute, input, floats=False)


@api("sign", method=True, inplace=True, out=True)
def sign(input: Tensor) -> Tensor:
    real_only("sign", input)
    return promoted(_sign, input, floats=False)


def _sign(x: Tensor) -> Tensor:
    signs = cast(x > 0, x._dtype) - cast(x < 0, x._dtype)
    return signs if x._node is None else signs.where(as_tensor_of(True, dtypes.bool_), x)  # a gradient of 0


@api("sgn", method=True, inplace=True, out=True)
def sgn(input: Tensor) -> Tensor:
    if not tensor_only(input)._dtype.is_complex:
        return sign(input)
    length = input.abs()
    return input / length.masked_fill(length == 0, math.inf)


def _rounded(rounding: Kernel, input: Tensor) -> Tensor:
    if tensor_only(input)._dtype.kind == dtypes.INTEGER:
        return input
    return unary(rounding, floats_only("rounding", input))


@api("floor", method=True, inplace=True, out=True)
def floor(input: Tensor) -> Tensor:
    return _rounded(kernel.floor, input)


@api("ceil", method=True, inplace=True, out=True)
def ceil(input: Tensor) -> Tensor:
    return _rounded(kernel.ceil, input)


@api("trunc", "fix", method=True, inplace=True, out=True)
def trunc(input: Tensor) -> Tensor:
    return _rounded(kernel.trunc, input)


@api("round", "special.round", method=True, inplace=True, out=True)
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    if not decimals:
        return _rounded(kernel.round_to_even, input)
    return unary(kernel.round_to_decimals, floats_only("round with decimals", input), decimals)


@api("frac", method=True, inplace=True, out=True)
def frac(input: Tensor) -> Tensor:
    return floats_only("frac", input) - trunc(constant(input))


@api("nan_to_num", method=True, inplace=True, out=True)
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    if tensor_only(input)._dtype.kind < dtypes.FLOATING:
        return input
    if input._dtype.is_complex:
        real, imaginary = (nan_to_num(part, nan, posinf, neginf) for part in (input.real, input.imag))
        return torch.complex(real, imaginary)
    largest = _LARGEST[input._dtype]
    result = input.masked_fill(input.isnan(), nan or 0.0)
    result = result.masked_fill(input.isposinf(), largest if posinf is None else posinf)
    return result.masked_fill(input.isneginf(), -largest if neginf is None else neginf)


@api("sqrt", method=True, inplace=True, out=True)
def sqrt(input: Tensor) -> Tensor:
    return unary(kernel.sqrt, input)


@api("rsqrt", method=True, inplace=True, out=True)
def rsqrt(input: Tensor) -> Tensor:
    return unary(kernel.rsqrt, input)


@api("reciprocal", method=True, inplace=True, out=True)
def reciprocal(input: Tensor) -> Tensor:
    return unary(kernel.reciprocal, input)


@api("exp", method=True, inplace=True, out=True)
def exp(input: Tensor) -> Tensor:
    return unary(kernel.exp, input)


@api("exp2", "special.exp2", method=True, inplace=True, out=True)
def exp2(input: Tensor) -> Tensor:
    return 2.0 ** tensor_only(input)


@api("expm1", "special.expm1", method=True, inplace=True, out=True)
def expm1(input: Tensor) -> Tensor:
    return promoted(differentiated(kernel.expm1, lambda g, x: g * x.exp()), tensor_only(input))


@api("log", method=True, inplace=True, out=True)
def log(input: Tensor) -> Tensor:
    return unary(kernel.log, input)


@api("log2", method=True, inplace=True, out=True)
def log2(input: Tensor) -> Tensor:
    """Not a scaled `log`, with which a power of two may not give a whole number."""
    return in_double(differentiated(kernel.log2, lambda g, x: g / math.log(2) / x), tensor_only(input))


@api("log10", method=True, inplace=True, out=True)
def log10(input: Tensor) -> Tensor:
    return in_double(differentiated(kernel.log10, lambda g, x: g / math.log(10) / x), tensor_only(input))


@api("log1p", "special.log1p", method=True, inplace=True, out=True)
def log1p(input: Tensor) -> Tensor:
    return promoted(differentiated(kernel.log1p, lambda g, x: g / (x + 1)), tensor_only(input))


@api("sigmoid", "special.expit", method=True, inplace=True, out=True)
def sigmoid(input: Tensor) -> Tensor:
    return unary(kernel.sigmoid, input)


@api("tanh", method=True, inplace=True, out=True)
def tanh(input: Tensor) -> Tensor:
    return unary(kernel.tanh, input)


export_in_place("abs floor ceil trunc fix round frac nan_to_num sqrt rsqrt reciprocal")
export_in_place("exp exp2 expm1 log log2 log10 log1p sigmoid tanh")
