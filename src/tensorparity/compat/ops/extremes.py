"""The largest and the smallest elements, and where they are."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.along_axes import (
    Dims,
    as_runs,
    count_along,
    kernel,
    named_result,
    reduced_axes,
    reduced_shape,
    require_ordered,
    take,
    working,
    zeros_from,
)

Max, Min, MinAndMax = named_result("max"), named_result("min"), named_result("aminmax", "min max")


def _axes_with_elements(input: Tensor, dim: Dims) -> Shape:
    require_ordered("max or min", input)
    over = reduced_axes(input, dim)
    if not count_along(input, over):
        kind = RuntimeError if dim is None or dim == () else IndexError
        raise kind(f"there is no max or min among no elements: the shape is {list(input._shape)}")
    return over


def _extreme(input: Tensor, dim: Dims, keepdim: bool, largest: bool) -> Tensor:
    over = _axes_with_elements(input, dim)
    shape = reduced_shape(input, over, keepdim)
    if not over or 0 in shape:
        return zeros_from(input, shape) if over else input
    return cast(call(kernel.extreme, working(input), over, shape, largest, shape=shape), input._dtype)


def _found(input: Tensor, dim: int | None, keepdim: bool, largest: bool, with_values: bool) -> list[Tensor]:
    if isinstance(dim, tuple | list):
        raise TypeError("max, min, argmax and argmin take one dim: amax and amin take several")
    over = _axes_with_elements(input, dim)
    if dim is None or not over:
        runs = reshaped(input, (1, math.prod(input._shape), 1))
    else:
        runs = as_runs(input, over[0])
    if 0 in runs._shape:
        index = filled((runs._shape[0], 1, runs._shape[2]), 0, dtypes.int64)
    else:
        index = call(kernel.extreme_index, working(runs), largest)
    shape = reduced_shape(input, over, keepdim)
    return [reshaped(part, shape) for part in ([take(runs, index), index] if with_values else [index])]


@api("amax", method=True, out=True)
def amax(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    return _extreme(input, dim, keepdim, True)


@api("amin", method=True, out=True)
def amin(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    return _extreme(input, dim, keepdim, False)


@api("aminmax", method=True, out=True)
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> Any:
    return MinAndMax(_extreme(input, dim, keepdim, False), _extreme(input, dim, keepdim, True))


@api("max", method=True, out=True)
def largest(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    if other is not None or isinstance(dim, Tensor):
        return torch.maximum(input, dim if other is None else other)
    if dim is None:
        return _extreme(input, None, keepdim, True)
    return Max(*_found(input, dim, keepdim, True, with_values=True))


@api("min", method=True, out=True)
def smallest(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    if other is not None or isinstance(dim, Tensor):
        return torch.minimum(input, dim if other is None else other)
    if dim is None:
        return _extreme(input, None, keepdim, False)
    return Min(*_found(input, dim, keepdim, False, with_values=True))


def _index(input: Tensor, dim: int | None, keepdim: bool, largest: bool) -> Tensor:
    if input._dtype is dtypes.bool_:
        raise RuntimeError("argmax and argmin do not take bool tensors")
    if dim is None and 0 in input._shape:
        raise IndexError("there is no argmax or argmin among no elements")
    return _found(input, dim, keepdim, largest, with_values=False)[0]


@api("argmax", method=True, out=True)
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return _index(input, dim, keepdim, True)


@api("argmin", method=True, out=True)
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return _index(input, dim, keepdim, False)
