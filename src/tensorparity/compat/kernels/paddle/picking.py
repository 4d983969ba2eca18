"""Rows by position."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape, for_every_dtype


def true_places(mask: Any) -> Any:
    return paddle.nonzero(mask).flatten()


@for_every_dtype
def take(x: Any, blocks: Shape, index: Any, shape: Shape) -> Any:
    if blocks[0] == 1:
        return paddle.gather(x.reshape(blocks[1:]), index).reshape(shape)
    return paddle.index_select(x.reshape(blocks), index, 1).reshape(shape)


@for_every_dtype
def put_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    return paddle.index_put(x.reshape(matrix), (index,), values.reshape([-1, matrix[1]])).reshape(x.shape)


@for_every_dtype
def add_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    rows = values.reshape([-1, matrix[1]])
    return paddle.scatter_nd_add(x.reshape(matrix), index.unsqueeze(1), rows).reshape(x.shape)


@for_every_dtype
def extremes(x: Any, index: Any, values: Any, largest: bool) -> Any:
    return paddle.put_along_axis(x, index, values, 0, "amax" if largest else "amin", broadcast=False)


def places(index: Any, blocks: Shape, size: int) -> Any:
    """Positions along the middle block, which has that `size`, as places in the flattened whole."""
    before, _, after = blocks
    rows = index.reshape(blocks)
    if before > 1:
        rows = rows + paddle.arange(0, before * size, size, dtype="int64").reshape([before, 1, 1])
    return (
        rows * paddle.full([], after, "int64") + paddle.arange(after, dtype="int64") if after > 1 else rows
    ).flatten()
