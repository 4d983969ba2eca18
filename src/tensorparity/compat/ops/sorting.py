"""Sorting, and picking by rank. Every sort is stable, and NaN is larger than every number."""

from __future__ import annotations

import math
import operator
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import as_tensor_of, cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, base, call, constant
from tensorparity.compat.core.views import permuted, reshaped
from tensorparity.compat.ops.along_axes import (
    as_runs,
    length_along,
    named_result,
    reduced_axes,
    reduced_shape,
    require_ordered,
    take,
    widest,
    working,
    zeros_from,
)

kernel = kernels("ordering")
Sorted, Top, Kth, Mode, Median, NanMedian = map(
    named_result, "sort topk kthvalue mode median nanmedian".split()
)


def _runs(input: Tensor, dim: int | None) -> Tensor:
    require_ordered("sorting", input)
    if dim is None:
        return reshaped(input, (1, math.prod(input._shape), 1))
    return as_runs(input, length_along(input, dim)[0])


def _order(runs: Tensor, descending: bool = False) -> Tensor:
    if 0 in runs._shape:
        return filled(runs._shape, 0, dtypes.int64)
    return call(kernel.order, working(runs), bool(descending))


@api("argsort", method=True, out=True)
def argsort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Tensor:
    del stable  # it always is
    return reshaped(_order(_runs(input, dim), descending), input._shape)


@api("sort", method=True, out=True)
def sort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = False) -> Any:
    del stable  # it always is
    runs = _runs(input, dim)
    index = _order(runs, descending)
    return Sorted(reshaped(take(runs, index), input._shape), reshaped(index, input._shape))


@api("msort", method=True, out=True)
def msort(input: Tensor) -> Tensor:
    return sort(input, 0).values


@api("topk", method=True, out=True)
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    del sorted  # any order will do for False
    (at, length), k, runs = length_along(input, dim), operator.index(k), _runs(input, dim)
    if not 0 <= k <= length:
        raise RuntimeError(f"k = {k} is out of range for {length} elements")
    if k and 0 not in runs._shape:
        index = call(kernel.top, working(runs), k, bool(largest))
    else:
        index = filled((runs._shape[0], k, runs._shape[2]), 0, dtypes.int64)
    shape = tuple([k if other == at else size for other, size in enumerate(input._shape)])
    return Top(reshaped(take(runs, index), shape), reshaped(index, shape))


def _runs_with_elements(name: str, input: Tensor, dim: int) -> Tensor:
    runs = _runs(input, dim)
    if not runs._shape[1]:
        raise IndexError(f"there is no {name} of no elements: the shape is {list(input._shape)}")
    return runs


def _picked(input: Tensor, dim: int | None, keepdim: bool, index: Tensor) -> list[Tensor]:
    shape = reduced_shape(input, reduced_axes(input, dim), keepdim)
    return [reshaped(part, shape) for part in (take(_runs(input, dim), index), index)]


@api("kthvalue", method=True, out=True)
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    runs = _runs_with_elements("kthvalue", input, dim)
    if not 0 < k <= runs._shape[1]:
        raise RuntimeError(f"k = {k} is out of range for {runs._shape[1]} elements")
    return Kth(*_picked(input, dim, keepdim, _order(runs).narrow(1, operator.index(k) - 1, 1)))


def _median_index(runs: Tensor, skips_nan: bool) -> Tensor:
    """Of the lower middle element, or of the first NaN."""
    length, numbers = runs._shape[1], (~runs.isnan()).sum(1, True)
    if skips_nan:
        return take(_order(runs), (numbers - 1).clamp(min=0) // 2)
    return take(_order(runs), torch.where(numbers < length, numbers, (length - 1) // 2))


def _median(input: Tensor, dim: int | None, keepdim: bool, skips_nan: bool) -> Any:
    if dim is not None:
        index = _median_index(_runs_with_elements("median", input, dim), skips_nan)
        return (NanMedian if skips_nan else Median)(*_picked(input, dim, keepdim, index))
    if 0 in input._shape:
        return cast(zeros_from(input) + math.nan, input._dtype)
    value = _picked(input, None, keepdim, _median_index(_runs(input, None), skips_nan))[0]
    if value._node is None:
        return value
    # Ties share the gradient, through a term that is 0.
    value = constant(value)
    ties = (input == value) & input.isfinite()
    nothing = torch.where(ties, input, 0.0)
    return value + cast(widest(nothing - constant(nothing)).sum() / ties.sum().clamp(min=1), input._dtype)


@api("median", method=True, out=True)
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    return _median(input, dim, keepdim, skips_nan=False)


@api("nanmedian", method=True, out=True)
def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    return _median(input, dim, keepdim, skips_nan=True)


@api("mode", method=True, out=True)
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> Any:
    """The smallest of the commonest values, and where it last occurs."""
    runs = constant(_runs_with_elements("mode", input, dim))
    order = _order(runs)
    rows = permuted(take(runs, order), (0, 2, 1))
    equal_before = call(base.arange, runs._shape[1]) - torch.searchsorted(rows, rows)
    return Mode(*_picked(input, dim, keepdim, take(order, equal_before.argmax(2).unsqueeze(1))))


def _quantile(
    input: Tensor, q: Any, dim: int | None, keepdim: bool, interpolation: str, skips_nan: bool
) -> Tensor:
    if interpolation not in ("linear", "lower", "higher", "midpoint", "nearest"):
        raise RuntimeError(f"{interpolation!r} is no interpolation of quantile")
    if 0 in input._shape or input._dtype not in (dtypes.float32, dtypes.float64):
        raise RuntimeError("quantile needs a float32 or float64 tensor with elements")
    q = as_tensor_of(q, input._dtype)
    if len(q._shape) > 1 or not ((q >= 0) & (q <= 1)).all():
        raise RuntimeError("quantile needs a number or a vector q, from 0 to 1")
    runs = _runs(input, dim)
    ordered, last = take(runs, _order(runs)), runs._shape[1] - 1
    last_number = ((~runs.isnan()).sum(1, True) - 1).clamp(min=0)
    ranks = reshaped(q, (1, math.prod(q._shape), 1)) * last_number
    if not skips_nan:
        ranks = torch.where(runs.isnan().any(1, True), last, ranks)

    def element(rank: Tensor) -> Tensor:
        return take(ordered, cast(rank, dtypes.int64).clamp(max=last))

    if interpolation in ("linear", "midpoint"):
        weight = ranks - constant(ranks).floor() if interpolation == "linear" else 0.5
        found = torch.lerp(element(ranks), element(ranks.ceil()), weight)
    else:
        found = element(getattr(ranks, dict(lower="floor", higher="ceil", nearest="round")[interpolation])())
    return reshaped(
        permuted(found, (1, 0, 2)), q._shape + reduced_shape(input, reduced_axes(input, dim), keepdim)
    )


@api("quantile", method=True, out=True)
def quantile(
    input: Tensor, q: Any, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Tensor:
    return _quantile(input, q, dim, keepdim, interpolation, skips_nan=False)


@api("nanquantile", method=True, out=True)
def nanquantile(
    input: Tensor, q: Any, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Tensor:
    return _quantile(input, q, dim, keepdim, interpolation, skips_nan=True)
