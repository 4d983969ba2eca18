"""Rows by position. Each tensor is seen as a matrix or as three blocks, so that one kernel serves all ranks."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.kernels.jittor.base import Shape, reshape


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


def add_rows(x: Any, matrix: Shape, index: Any, values: Any) -> Any:
    return _set(x, matrix, index, values, "add")
