"""Rows by position."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape, custom, for_every_dtype
from tensorparity.compat.kernels.paddle.slopes import is_recorded


def true_places(mask: Any) -> Any:
    return paddle.nonzero(mask).flatten()


@for_every_dtype
def take(x: Any, blocks: Shape, index: Any, shape: Shape) -> Any:
    before, size, after = blocks
    if before == after == 1 and not x.is_complex():
        return paddle.take_along_axis(x.reshape([size]), index, 0, broadcast=False).reshape(shape)
    if before == 1:
        return paddle.gather(x.reshape([size, after]), index).reshape(shape)
    return paddle.gather(x.reshape(blocks), index, 1).reshape(shape)


@for_every_dtype
def put_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    old, rows = x.reshape(matrix), values.reshape([-1, matrix[1]])
    if matrix[1] == 1 or x.is_complex():
        return paddle.index_put(old, (index,), rows).reshape(x.shape)
    result = paddle.scatter(old.detach(), index, rows.detach())  # faster, but it has no second derivative
    if is_recorded(x) or is_recorded(values):
        shape = rows.shape

        def rule(incoming: list[Any]) -> list[Any]:
            (gradient,) = incoming
            return [
                put_rows(gradient, matrix, index, paddle.zeros(shape, gradient.dtype)),
                paddle.gather(gradient, index),
            ]

        (result,) = custom([old, rows], [result], rule)
    return result.reshape(x.shape)


def write_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    """Uses up `x`, which must be an `own_copy`."""
    return paddle.index_put_(x.reshape(matrix), (index,), values.detach().reshape([-1, matrix[1]])).reshape(
        x.shape
    )


@for_every_dtype
def add_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    old, rows = x.reshape(matrix), values.reshape([-1, matrix[1]])
    if matrix[1] == 1 or x.is_complex():
        return paddle.index_put(old, (index,), rows, accumulate=True).reshape(x.shape)
    return paddle.index_add(old, index, 0, rows).reshape(x.shape)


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
