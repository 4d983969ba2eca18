"""Copies that repeat, reverse or mask out elements."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axes, axis, cast, filled, integers
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call, copy_of
from tensorparity.compat.ops.creation import Dtype, counting, dtype_or, finished, shape_from
from tensorparity.compat.ops.picking import flat, taken
from tensorparity.compat.ops.shapes import given_once
from tensorparity.compat.ops.windows import diagonal as diagonal_of

kernel = kernels("rearranging")


def _moved(move: Any, input: Tensor, *arguments: Any, shape: Shape | None = None) -> Tensor:
    shape = input._shape if shape is None else shape
    if 0 in shape or not shape:
        return views.reshaped(copy_of(input), shape)
    result: Tensor = call(move, input, *arguments, shape=shape, paired=input._dtype.is_paired)
    return result


@api("Tensor.repeat")
def repeat(self: Tensor, *sizes: Any, repeats: Any = None) -> Tensor:
    counts = shape_from((given_once(sizes, repeats),))
    if (extra := len(counts) - len(self._shape)) < 0:
        raise RuntimeError(
            f"repeat takes a count for each of {len(self._shape)} dimensions, not {len(counts)}"
        )
    padded = views.reshaped(self, (1,) * extra + self._shape) if extra else self
    shape = tuple(map(operator.mul, counts, padded._shape))
    return _moved(kernel.tile, padded, (*counts, 1) if self._dtype.is_paired else counts, shape=shape)


@api("tile", method=True)
def tile(input: Tensor, *counts: Any, dims: Any = None) -> Tensor:
    given = given_once(counts, dims)
    return repeat(input, (1,) * (len(input._shape) - len(given)) + given)


def _repeated_positions(counts: Tensor) -> Tensor:
    if len(counts._shape) != 1 or counts._dtype not in (dtypes.int32, dtypes.int64):
        raise RuntimeError("repeats must be an int, or a vector of torch.int32 or torch.int64")
    if 0 in counts._shape:
        return counting(0)
    if (counts < 0).any():
        raise RuntimeError("repeats cannot be negative")
    ends = counts.cumsum(0)
    positions: Tensor = torch.searchsorted(ends, counting(int(ends[-1])), right=True)
    return positions


@api("repeat_interleave", method=True)
def repeat_interleave(
    input: Tensor, repeats: Any = None, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    if repeats is None:
        return repeat_interleave(cast(counting(len(input)), input._dtype), input, output_size=output_size)
    input, at = (flat(input), 0) if dim is None else (input, axis(dim, len(input._shape)))
    before, size, after = input._shape[:at], input._shape[at], input._shape[at + 1 :]
    if isinstance(repeats, Tensor) and math.prod(repeats._shape) != 1:
        if repeats._shape != (size,):
            raise RuntimeError(f"repeats of shape {list(repeats._shape)} do not fit the size {size}")
        result = taken(input, at, at + 1, _repeated_positions(repeats))
    else:
        (count,) = shape_from((repeats,))
        rows, columns = math.prod(before) * size, math.prod(after)
        spread = views.expanded(views.reshaped(input, (rows, 1, columns)), (rows, count, columns))
        result = views.reshaped(spread if count != 1 else copy_of(input), (*before, size * count, *after))
    if output_size not in (None, result._shape[at]):
        raise RuntimeError(f"output_size is {output_size}, but the repeats add up to {result._shape[at]}")
    return result


@api("flip", method=True)
def flip(input: Tensor, *each: Any, dims: Any = None) -> Tensor:
    chosen = axes(given_once(each, dims), len(input._shape))
    return _moved(kernel.flip, input, chosen) if chosen else input


@api("fliplr", method=True)
def fliplr(input: Tensor) -> Tensor:
    if len(input._shape) < 2:
        raise RuntimeError("fliplr takes a tensor with at least 2 dimensions")
    return flip(input, 1)


@api("flipud", method=True)
def flipud(input: Tensor) -> Tensor:
    if not input._shape:
        raise RuntimeError("flipud takes a tensor with at least 1 dimension")
    return flip(input, 0)


@api("Tensor.__reversed__")
def reversed_rows(self: Tensor) -> Tensor:
    return flip(self, 0)


@api("roll", method=True)
def roll(input: Tensor, shifts: Any, dims: Any = None) -> Tensor:
    steps, chosen = integers((shifts,)), () if dims is None else integers((dims,))
    if not chosen and len(steps) == 1:
        return views.reshaped(roll(flat(input), steps, 0), input._shape)
    if len(steps) != len(chosen) or not steps:
        raise RuntimeError(f"roll takes one shift for each dimension, not {len(steps)} for {len(chosen)}")
    if not input._shape:
        raise IndexError("a tensor of rank 0 has no dimensions")
    totals = [0] * len(input._shape)
    for step, dim in zip(steps, chosen, strict=True):
        totals[axis(dim, len(totals))] += step
    moves = {at: step for at, total in enumerate(totals) if (step := total % (input._shape[at] or 1))}
    return _moved(kernel.roll, input, moves) if moves else input


@api("rot90", method=True)
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    if len(dims) != 2 or len(input._shape) < 2:
        raise RuntimeError("rot90 takes two dimensions, and a tensor that has them")
    first, second = axes(dims, len(input._shape))
    if k % 2 == 0:
        return flip(input, first, second) if k % 4 else input
    turned: Tensor = flip(input, second if k % 4 == 1 else first).transpose(first, second)
    return turned


def _triangle(input: Tensor, diagonal: int, lower: bool) -> Tensor:
    if len(input._shape) < 2:
        raise RuntimeError("tril and triu take a tensor with at least 2 dimensions")
    rows, columns = input._shape[-2:]
    return _moved(
        kernel.triangle, input, len(input._shape), max(-rows, min(operator.index(diagonal), columns)), lower
    )


@api("tril", method=True, inplace=True, out=True)
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    return _triangle(input, diagonal, lower=True)


@api("triu", method=True, inplace=True, out=True)
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    return _triangle(input, diagonal, lower=False)


def _define_indices(name: str, lower: bool) -> None:
    @api(name)
    def indices(
        row: int,
        col: int,
        offset: int = 0,
        *,
        dtype: Dtype = None,
        device: Any = None,
        layout: Any = None,
        pin_memory: bool = False,
        requires_grad: bool = False,
    ) -> Tensor:
        found = _triangle(filled(shape_from((row, col)), True, dtypes.bool_), offset, lower).nonzero()
        fresh = cast(views.permuted(found, (1, 0)), dtype_or(dtype, dtypes.int64))
        return finished(fresh, layout, device, pin_memory, requires_grad)


_define_indices("tril_indices", lower=True)
_define_indices("triu_indices", lower=False)


@api("diag_embed", method=True)
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    if not input._shape:
        raise IndexError("diag_embed takes a tensor with at least 1 dimension")
    side = input._shape[-1] + abs(offset)
    result = input.new_zeros((*input._shape[:-1], side, side))
    diagonal_of(result, offset, -2, -1).copy_(input)
    moved: Tensor = result.movedim((-2, -1), (dim1, dim2))
    return moved


@api("diag", method=True, out=True)
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    if len(input._shape) not in (1, 2):
        raise RuntimeError(f"diag takes a vector or a matrix, not {len(input._shape)} dimensions")
    return diag_embed(input, diagonal) if len(input._shape) == 1 else copy_of(diagonal_of(input, diagonal))


@api("diagflat", method=True)
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    return diag_embed(flat(input), offset)


def _with_part(input: Tensor, part_of: Any, src: Tensor) -> Tensor:
    result = copy_of(input)
    if (part := part_of(result))._shape != src._shape:
        raise RuntimeError(f"expected a source of shape {list(part._shape)}, not {list(src._shape)}")
    part.copy_(src)
    return result


@api("select_scatter", method=True)
def select_scatter(input: Tensor, src: Tensor, dim: int, index: int) -> Tensor:
    return _with_part(input, lambda x: x.select(dim, index), src)


@api("slice_scatter", method=True, out=True)
def slice_scatter(
    input: Tensor, src: Tensor, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Tensor:
    return _with_part(
        input, lambda x: x[(slice(None),) * axis(dim, x.ndim) + (slice(start, end, step),)], src
    )


@api("diagonal_scatter", method=True)
def diagonal_scatter(input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    return _with_part(input, lambda x: diagonal_of(x, offset, dim1, dim2), src)
