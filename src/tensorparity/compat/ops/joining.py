"""Tensors side by side."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axis, cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call


def _promoted(tensors: Any) -> list[Tensor]:
    if not isinstance(tensors, list | tuple) or not all(isinstance(part, Tensor) for part in tensors):
        raise TypeError("expected a list or a tuple of tensors")
    if not tensors:
        raise ValueError("expected a non-empty list of tensors")
    dtype = functools.reduce(dtypes.promote_types, {part._dtype for part in tensors})
    return [cast(part, dtype) for part in tensors]


def _joined(parts: list[Tensor], at: int, shape: Shape) -> Tensor:
    """The parts hold `shape` between them, and agree with it before the axis `at`."""
    paired = parts[0]._dtype.is_paired
    if full := [part for part in parts if 0 not in part._shape]:
        result: Tensor = call(
            views.parts.concat, full, at, (*shape, 2) if paired else shape, shape=shape, paired=paired
        )
    else:
        result = filled(shape, 0, parts[0]._dtype)
    return functools.reduce(views.joined_to_graph, [part for part in parts if 0 in part._shape], result)


@api("cat", "concat", "concatenate", out=True)
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    parts = _promoted(tensors)
    shapes = [part._shape for part in parts if part._shape != (0,)]  # an empty vector joins any rank
    if not shapes:
        return _joined(parts, 0, (0,))
    if () in shapes:
        raise RuntimeError("zero-dimensional tensors cannot be concatenated: use stack")
    at = axis(dim, len(shapes[0]))
    before, after = shapes[0][:at], shapes[0][at + 1 :]
    for shape in shapes:
        if len(shape) <= at or shape[:at] != before or shape[at + 1 :] != after:
            raise RuntimeError(
                f"sizes must match except in dimension {at}: {list(shapes[0])} and {list(shape)}"
            )
    return _joined(parts, at, (*before, sum([shape[at] for shape in shapes]), *after))


@api("stack", out=True)
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    if isinstance(tensors, list | tuple) and not tensors:
        raise RuntimeError("stack expects a non-empty list of tensors")
    parts = _promoted(tensors)
    shape = parts[0]._shape
    for part in parts:
        if part._shape != shape:
            raise RuntimeError(
                f"stack expects tensors of equal size, not {list(shape)} and {list(part._shape)}"
            )
    at = axis(dim, len(shape) + 1)
    return _joined(parts, at, (*shape[:at], len(parts), *shape[at:]))


@api("hstack", out=True)
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    parts = torch.atleast_1d(_promoted(tensors))
    return cat(parts, 0 if len(parts[0]._shape) == 1 else 1)


@api("vstack", "row_stack", out=True)
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat(torch.atleast_2d(_promoted(tensors)))


@api("dstack", out=True)
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat(torch.atleast_3d(_promoted(tensors)), 2)


@api("column_stack", out=True)
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    return cat(
        [x if len(x._shape) > 1 else views.reshaped(x, (math.prod(x._shape), 1)) for x in _promoted(tensors)],
        1,
    )


@api("block_diag")
def block_diag(*tensors: Tensor) -> Tensor:
    if not tensors:
        return filled((1, 0), 0, dtypes.get_default_dtype())
    blocks = torch.atleast_2d(_promoted(tensors))
    if any(len(block._shape) > 2 for block in blocks):
        raise RuntimeError("block_diag takes tensors with at most 2 dimensions")
    rows, before, width = [], 0, sum(block._shape[1] for block in blocks)
    for block in blocks:
        height, own = block._shape
        rows.append(
            cat([block.new_zeros(height, before), block, block.new_zeros(height, width - before - own)], 1)
        )
        before += own
    return cat(rows)


@api("cartesian_prod")
def cartesian_prod(*tensors: Tensor) -> Tensor:
    if any(len(tensor._shape) != 1 for tensor in tensors):
        raise RuntimeError("cartesian_prod takes vectors")
    return tensors[0] if len(tensors) == 1 else stack([grid.flatten() for grid in torch.meshgrid(tensors)], 1)
