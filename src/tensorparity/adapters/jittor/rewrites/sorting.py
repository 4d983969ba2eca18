"""Sorting, and picking by rank."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .reductions import shared_among_ties
from .rows import Selected, map_rows, reduce_rows


def _stable_order(rows: Any, descending: bool) -> Any:
    """Jittor's sort is not stable and must not see NaN, so it gets each element's rank, then its position."""
    if not rows.numel():
        return rows.index(1)
    size, nan = rows.shape[1], jt.isnan(rows)
    keys = jt.ternary(nan, jt.zeros_like(rows), rows)
    ranks = jt.searchsorted(jt.argsort(keys, 1)[1], keys).int64() + nan.int64() * size
    return jt.argsort((-ranks if descending else ranks) * size + rows.index(1).int64(), 1)[0].stop_grad()


@rewrite("torch.argsort", "torch.Tensor.argsort")
def argsort(input: Any, dim: int = -1, descending: bool = False, stable: bool = False) -> Any:
    return map_rows(lambda rows: _stable_order(rows, descending), input, dim).int64()


@rewrite("torch.sort", "torch.Tensor.sort")
def sort(input: Any, dim: int = -1, descending: bool = False, stable: bool = False) -> Any:
    indices = argsort(input, dim, descending)
    return Selected(input.gather(dim, indices), indices)


@rewrite("torch.msort")
def msort(input: Any) -> Any:
    return sort(input, 0).values


@rewrite("torch.topk", "torch.Tensor.topk")
def topk(input: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    if not 0 <= k <= input.shape[dim]:
        raise IndexError(f"k = {k} is out of range")
    indices = argsort(input, dim, largest)[(slice(None),) * (dim % input.ndim) + (slice(k),)]
    return Selected(input.gather(dim, indices), indices)


def _picked(input: Any, dim: int, keepdim: bool, index_in: Any) -> Any:
    return Selected(
        reduce_rows(lambda rows: rows.gather(1, index_in(rows)), input, dim, keepdim),
        reduce_rows(index_in, input, dim, keepdim).int64(),
    )


@rewrite("torch.kthvalue", "torch.Tensor.kthvalue")
def kthvalue(input: Any, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    if not 0 < k <= input.shape[dim]:
        raise IndexError(f"k = {k} is out of range")
    return _picked(input, dim, keepdim, lambda rows: _stable_order(rows, False)[:, k - 1 : k])


def _median_index(rows: Any) -> Any:
    """Of the lower middle element, or of a NaN."""
    if not rows.shape[1]:
        raise IndexError("the median of no elements")
    order, middle = _stable_order(rows, False), (rows.shape[1] - 1) // 2
    last = order[:, -1:]
    return jt.ternary(jt.isnan(rows.gather(1, last)), last, order[:, middle : middle + 1])


@rewrite("torch.median", "torch.Tensor.median")
def median(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    if dim is not None:
        return _picked(input, dim, keepdim, _median_index)
    if not input.numel():
        return jt.array([math.nan]).cast(input.dtype)
    return reduce_rows(lambda rows: shared_among_ties(rows, _median_index(rows)), input, None, False)


@rewrite("torch.quantile", "torch.Tensor.quantile")
def quantile(input: Any, q: float, dim: int | None = None, keepdim: bool = False) -> Any:
    def interpolate(rows: Any) -> Any:
        ordered, position = sort(rows).values, q * (rows.shape[1] - 1)
        low, high = ordered[:, math.floor(position)], ordered[:, math.ceil(position)]
        return jt.ternary(jt.isnan(ordered[:, -1]), ordered[:, -1], low + (high - low) * (position % 1))

    if not input.numel() or not 0 <= q <= 1:
        raise ValueError("quantile needs elements, and a q from 0 to 1")
    return reduce_rows(interpolate, input, dim, keepdim)
