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
