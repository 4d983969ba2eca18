"""Views whose elements do not form a block: diagonals, sliding windows and any strides."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.operands import axis, filled, integers
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.ops.creation import counting
from tensorparity.compat.ops.filling import fill_
from tensorparity.compat.ops.picking import taken


def _grid(shape: Shape, strides: Shape, offset: int) -> Tensor:
    places = filled((1,), offset, dtypes.int64)
    for size, stride in zip(shape, strides, strict=True):
        places = views.reshaped(places, (math.prod(places._shape), 1)) + counting(size, 0, stride)
    return views.reshaped(places, shape)


@api("diagonal", method=True, aliases=True)
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    first, second = axis(dim1, len(input._shape)), axis(dim2, len(input._shape))
    if first == second:
        raise RuntimeError(f"the dimensions of a diagonal cannot be the same: {dim1} and {dim2}")
    others = [at for at in range(len(input._shape)) if at not in (first, second)]
    matrices = views.permute(input, (*others, first, second))
    *batch, rows, columns = matrices._shape
    top, left = max(-offset, 0), max(offset, 0)
    length = max(min(rows - top, columns - left), 0)
    start = top * columns + left if length else 0
    lines = views.reshape(matrices, (*batch, rows * columns), always_a_view=True)
    result = views.along(lines, len(batch), range(start, rows * columns, columns + 1)[:length])
    *outer, down, across = views.strides_of(matrices)
    result._strides = views.unless_contiguous(result._shape, (*outer, down + across))
    return result


@export("Tensor.fill_diagonal_")
def fill_diagonal_(self: Tensor, fill_value: float, wrap: bool = False) -> Tensor:
    shape = self._shape
    if len(shape) < 2 or (len(shape) > 2 and len(set(shape)) > 1):
        raise RuntimeError("fill_diagonal_ takes a matrix, or a tensor whose sizes are all equal")
    places = range(0, math.prod(shape), sum(views.contiguous_strides(shape)))
    line = views.reshape(self, (math.prod(shape),), always_a_view=True)
    fill_(views.along(line, 0, places if wrap else places[: min(shape)]), fill_value)
    return self


@export("Tensor.unfold")
def unfold(self: Tensor, dimension: int, size: int, step: int) -> Tensor:
    if not self._shape:
        return views.reshape(unfold(views.reshape(self, (1,)), dimension, size, step), (size,))
    at, old = axis(dimension, len(self._shape)), views.strides_of(self)
    if not 0 <= size <= self._shape[at] or step <= 0:
        raise RuntimeError(f"windows of size {size} and step {step} do not fit the size {self._shape[at]}")
    count, rank = (self._shape[at] - size) // step + 1, len(self._shape)
    order = (*range(at + 1), *range(at + 2, rank + 1), at + 1)

    def windows(whole: Tensor) -> Tensor:
        if size == step and count * size == whole._shape[at]:
            found = views.reshaped(whole, (*whole._shape[:at], count, size, *whole._shape[at + 1 :]))
        else:
            found = taken(whole, at, at + 1, _grid((count, size), (step, 1), 0))
        return views.permuted(found, order)

    shape = (*self._shape[:at], count, *self._shape[at + 1 :], size)
    return views.selection(self, windows, shape, (*old[:at], old[at] * step, *old[at + 1 :], old[at]))


def _storage(tensor: Tensor) -> tuple[Tensor, int]:
    """The contiguous tensor that this one is a view of, and where in that it starts."""
    whole = tensor if tensor._base is None else tensor._base
    if whole._steps or whole._strides is not None:
        raise not_supported(
            "the storage of a tensor that is not a plain view of a contiguous one", "clone() it first"
        )
    if whole is tensor or 0 in tensor._shape:
        return whole, 0
    places = views.reshaped(counting(math.prod(whole._shape)), whole._shape)
    for step in tensor._steps:
        places = step.read(places)
    return whole, int(places[(0,) * len(places._shape)])


@export("Tensor.storage_offset")
def storage_offset(self: Tensor) -> int:
    return _storage(self)[1] if self._steps else 0


@api("as_strided", method=True, aliases=True)
def as_strided(
    input: Tensor, size: Sequence[int], stride: Sequence[int], storage_offset: int | None = None
) -> Tensor:
    shape, strides = integers((size,)), integers((stride,))
    whole, own_offset = _storage(input)
    offset = own_offset if storage_offset is None else storage_offset
    if len(shape) != len(strides) or min((*shape, *strides, offset)) < 0:
        raise RuntimeError("as_strided takes one stride for each size, and nothing negative")
    last = offset + sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
    if 0 not in shape and last >= math.prod(whole._shape):
        raise RuntimeError(f"these strides reach element {last} of a storage of {math.prod(whole._shape)}")
    return views.selection(
        whole, lambda x: taken(x, 0, len(x._shape), _grid(shape, strides, offset)), shape, strides
    )
