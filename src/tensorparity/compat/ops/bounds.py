"""The larger or smaller of two tensors, and clamping."""

from __future__ import annotations

import math

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import Operand, cast, number, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.promoting import binary, export_in_place, real_only, tensor_only, unary

kernel = kernels("bounds")


@api("maximum", method=True, out=True)
def maximum(input: Tensor, other: Tensor) -> Tensor:
    real_only("maximum", input, other)
    return binary(kernel.maximum, tensor_only(input), tensor_only(other))


@api("minimum", method=True, out=True)
def minimum(input: Tensor, other: Tensor) -> Tensor:
    real_only("minimum", input, other)
    return binary(kernel.minimum, tensor_only(input), tensor_only(other))


@api("fmax", method=True, out=True)
def fmax(input: Tensor, other: Tensor) -> Tensor:
    return input.where((input >= other) | tensor_only(other).isnan(), other)


@api("fmin", method=True, out=True)
def fmin(input: Tensor, other: Tensor) -> Tensor:
    return input.where((input <= other) | tensor_only(other).isnan(), other)


@api("clamp", "clip", method=True, inplace=True, out=True)
def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    bounds = [bound for bound in (min, max) if bound is not None]
    if not bounds:
        raise RuntimeError("clamp needs min, max or both")
    if tensor_only(input)._dtype.is_complex:
        raise NotImplementedError("complex values have no order")
    if isinstance(min, Tensor) or isinstance(max, Tensor):
        return _between_tensors(cast(input, result_type(input, *bounds)), min, max)
    if not input._dtype.is_floating_point:
        input = cast(input, result_type(input, *bounds))
    kind = float if input._dtype.kind == dtypes.FLOATING else int
    low, high = (None if bound is None else kind(number(bound).real) for bound in (min, max))
    if low != low or high != high:
        return input.masked_fill(input == input, math.nan)
    if low is not None and high is not None and low > high:
        return _between_tensors(input, low, high)
    return unary(kernel.clamp, input, low, high, floats=False)


def _between_tensors(x: Tensor, low: Operand | None, high: Operand | None) -> Tensor:
    """At a bound `x` has the whole gradient."""
    if low is not None:
        x = x.where(~((x < low) | (low != low)), low)
    if high is not None:
        x = x.where(~((x > high) | (high != high)), high)
    return x


@api("clamp_min", method=True, inplace=True, out=True)
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    return clamp(input, min=min)


@api("clamp_max", method=True, inplace=True, out=True)
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    return clamp(input, max=max)


@api("heaviside", method=True, inplace=True, out=True)
def heaviside(input: Tensor, values: Tensor) -> Tensor:
    if tensor_only(input)._dtype is not tensor_only(values)._dtype:
        raise RuntimeError(f"heaviside takes tensors of one dtype, not {input._dtype} and {values._dtype}")
    return values.where(input == 0, cast(input > 0, input._dtype))


export_in_place("clamp clip clamp_min clamp_max")
