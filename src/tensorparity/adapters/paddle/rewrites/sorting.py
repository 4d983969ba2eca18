"""Sorting, and picking by rank."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

from .reductions import Selected

RENAMES = {"torch.sort": paddle.compat.sort, "torch.Tensor.sort": paddle.compat.sort}


@rewrite("torch.topk", "torch.Tensor.topk")
def topk(input: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    if k > input.shape[dim]:
        raise IndexError(f"k = {k} is out of range")
    if k == 0:
        nothing = paddle.slice(input, [dim % input.ndim], [0], [0])
        return Selected(nothing, nothing.astype("int64"))
    return Selected(*paddle.topk(input, k, dim, largest, sorted))


@rewrite("torch.median", "torch.Tensor.median")
def median(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    if dim is not None and not input.shape[dim]:
        raise IndexError("the median of no elements")
    return paddle.compat.median(input, dim, keepdim)


@rewrite("torch.quantile", "torch.Tensor.quantile")
def quantile(input: Any, q: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    if not input.size:
        raise ValueError("the quantile of no elements")
    return paddle.quantile(input, q, dim, keepdim)
