"""Rows by position. A tensor is seen as a matrix or as three blocks, so that few kernels serve all ranks."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.base import Shape, reshape
from tensorparity.compat.kernels.jittor.parts import computed


def true_places(mask: Any) -> Any:
    return mask.where("int64")[0]


def take(x: Any, blocks: Shape, index: Any, shape: Shape) -> Any:
    before, size, after = blocks
    if before == after == 1:
        return reshape(x.reshape([size]).getitem(index), shape)
    if before == 1:
        return reshape(x.reshape([size, after]).getitem(index), shape)
    return reshape(x.reshape(list(blocks)).getitem((slice(None), index)), shape)


def _set(x: Any, matrix: Shape, index: Any, values: Any, how: str) -> Any:
    """`setitem` may reuse the memory of its input, so it gets a copy."""
    return (
        x.reshape(list(matrix)).copy().setitem(index, values.reshape([-1, matrix[1]]), how).reshape(x.shape)
    )


def put_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    return _set(x, matrix, index, values, "void")


def write_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    """Uses up `x`, which must be an `own_copy`."""
    rows = computed(values.detach().reshape([-1, matrix[1]]))
    return computed(computed(computed(x.reshape(list(matrix))).setitem(index, rows)).reshape(x.shape))


def add_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    return _set(x, matrix, index, values, "add")


def extremes(x: Any, index: Any, values: Any, largest: bool) -> Any:
    return _set(x, (x.numel(), 1), index, values, "maximum" if largest else "minimum")


def places(index: Any, blocks: Shape, size: int) -> Any:
    """Positions along the middle block, which has that `size`, as places in the flattened whole."""
    shape, sizes = list(blocks), jt.array([size, blocks[2]], "int64")
    rows = jt.index(shape, 0, dtype="int64") * sizes.reindex(shape, ["0"]) + index.reshape(shape)
    return (rows * sizes.reindex(shape, ["1"]) + jt.index(shape, 2, dtype="int64")).reshape([-1])
