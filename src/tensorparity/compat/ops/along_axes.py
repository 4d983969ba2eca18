"""What reductions, scans and sorts share: their axes, working dtypes and named results."""

from __future__ import annotations

import collections
import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import axes, axis, cast
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.core.tensor import Shape, Tensor, call
from tensorparity.compat.core.views import expanded, reshaped

kernel = kernels("reductions")
Dims = int | Sequence[int] | None
_WORKING = dict.fromkeys([dtypes.float16, dtypes.bfloat16], dtypes.float32)
_WORKING |= dict.fromkeys([dtypes.bool_, dtypes.uint8, dtypes.int8, dtypes.int16], dtypes.int32)


def named_result(name: str, fields: str = "values indices") -> Any:
    make: Any = collections.namedtuple
    return export_value(make(name, fields, module="torch.return_types"), f"return_types.{name}")


def working(input: Tensor) -> Tensor:
    """In a dtype that holds its values exactly, and that every kernel takes."""
    return cast(input, _WORKING.get(input._dtype, input._dtype))


def widest(input: Tensor) -> Tensor:
    return cast(input, (dtypes.int64, dtypes.int64, dtypes.float64, dtypes.complex128)[input._dtype.kind])


def accumulated(input: Tensor, dtype: dtypes.dtype | None) -> tuple[Tensor, dtypes.dtype]:
    """The terms of a sum or a product, and the dtype of its result."""
    if dtype is None:
        dtype = input._dtype if input._dtype.kind >= dtypes.FLOATING else dtypes.int64
    else:
        input = cast(input, dtype)
    return working(input) if dtype.kind >= dtypes.FLOATING else cast(input, dtypes.int64), dtype


def require_floats(name: str, dtype: dtypes.dtype) -> None:
    if dtype.kind < dtypes.FLOATING:
        raise RuntimeError(f"{name} takes floating point or complex tensors, not {dtype}")


def require_ordered(name: str, input: Tensor) -> None:
    if input._dtype.is_complex:
        raise RuntimeError(f"{name} does not take complex tensors, which have no order")


def reduced_axes(input: Tensor, dim: Dims) -> Shape:
    """Ascending. No axes stand for all."""
    return tuple(sorted(axes(None if isinstance(dim, Sequence) and not dim else dim, len(input._shape))))


def reduced_shape(input: Tensor, over: Shape, keepdim: bool) -> Shape:
    return tuple(
        [1 if at in over else size for at, size in enumerate(input._shape) if keepdim or at not in over]
    )


def count_along(input: Tensor, over: Shape) -> int:
    return math.prod([input._shape[at] for at in over])


def total(input: Tensor, over: Shape, keepdim: bool, divisor: float | None = None) -> Tensor:
    """Of a tensor in int64 or in a working float dtype."""
    shape, paired = reduced_shape(input, over, keepdim), input._dtype.is_paired
    if not over or 0 in input._shape:
        return _total_of_few(input, shape, divisor)
    return call(
        kernel.total, input, over, (*shape, 2) if paired else shape, divisor, shape=shape, paired=paired
    )


def _total_of_few(input: Tensor, shape: Shape, divisor: float | None) -> Tensor:
    """Of one element or none."""
    paired = input._dtype.is_paired
    flat = reshaped(input, (math.prod(input._shape),))
    one = call(kernel.total, flat, (0,), (2,) if paired else (), divisor, shape=(), paired=paired)
    return expanded(one, shape)


def zeros_from(input: Tensor, shape: Shape = ()) -> Tensor:
    """Zeros through which `input` gets a gradient of zeros, whatever it holds."""
    nothing = expanded(accumulated(input, None)[0], (0, *input._shape))
    return cast(_total_of_few(nothing, shape, None), input._dtype)


def length_along(input: Tensor, dim: int) -> tuple[int, int]:
    """The axis, counted from the start, and its size."""
    at = axis(dim, len(input._shape))
    return at, input._shape[at] if input._shape else 1


def as_runs(input: Tensor, at: int) -> Tensor:
    """With three axes, of which the middle one was `at`."""
    shape = input._shape or (1,)
    return reshaped(input, (math.prod(shape[:at]), shape[at], math.prod(shape[at + 1 :])))


def take(runs: Tensor, index: Tensor) -> Tensor:
    """Along the middle axis, with indices that are known to be in range."""
    if 0 in index._shape:
        return zeros_from(runs, index._shape)
    return cast(call(kernel.take, working(runs), index), runs._dtype)
