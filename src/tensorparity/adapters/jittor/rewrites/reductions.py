"""Reductions. Sums run in float64, because Jittor adds elements one after another."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .rows import Selected, axes_of, equals, reduce_rows, root


@rewrite("torch.sum", "torch.Tensor.sum")
def total(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    input = input if dtype is None else input.cast(dtype)
    if input.dtype.is_float():
        return input.float64().sum(axes_of(input, dim), keepdim).cast(input.dtype)
    return input.int64().sum(axes_of(input, dim), keepdim).cast(dtype or "int64")


def _row_means(rows: Any) -> Any:
    return rows.float64().sum(1, keepdims=True) / rows.shape[1]


@rewrite("torch.mean", "torch.Tensor.mean")
def mean(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return reduce_rows(_row_means, input, dim, keepdim).cast(input.dtype)


def _row_products(rows: Any) -> Any:
    """Jittor's gradient divides the product by each element, so zeros are kept out of it."""
    zero, ones = equals(rows, 0), jt.ones_like(rows)
    zeros = zero.int32().sum(1)
    lone_zero = jt.ternary(zero, rows, jt.zeros_like(rows)).sum(1) * (zeros == 1).float64()
    return jt.ternary(zero, ones, rows).prod(1) * (lone_zero + (zeros == 0).float64())


@rewrite("torch.prod", "torch.Tensor.prod")
def prod(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    if not input.dtype.is_float():
        return input.int64().prod(axes_of(input, dim), keepdim)
    return reduce_rows(lambda rows: _row_products(rows.float64()), input, dim, keepdim).cast(input.dtype)


def _row_variances(rows: Any, unbiased: bool, correction: float) -> Any:
    squares = (rows.float64() - _row_means(rows)).sqr().sum(1)
    return squares / max(rows.shape[1] - (correction if unbiased else 0), 0)


@rewrite("torch.var", "torch.Tensor.var")
def var(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: float = 1
) -> Any:
    wide = reduce_rows(lambda rows: _row_variances(rows, unbiased, correction), input, dim, keepdim)
    return wide.cast(input.dtype)


@rewrite("torch.std", "torch.Tensor.std")
def std(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: float = 1
) -> Any:
    wide = reduce_rows(lambda rows: root(_row_variances(rows, unbiased, correction)), input, dim, keepdim)
    return wide.cast(input.dtype)


def _first_extreme(rows: Any, which: str) -> Any:
    """The index of each row's first NaN, or else of its first "max" or "min"."""
    if not rows.shape[1]:
        raise IndexError(f"the {which} of no elements")
    index, _ = jt.arg_reduce(rows, which, 1, True)
    if rows.dtype.is_float():
        first_nan, has_nan = jt.arg_reduce(jt.isnan(rows), "max", 1, True)
        index = jt.ternary(has_nan, first_nan, index)
    return index.stop_grad()


@rewrite("torch.argmax", "torch.Tensor.argmax")
def argmax(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return reduce_rows(lambda rows: _first_extreme(rows, "max").int64(), input, dim, keepdim)


@rewrite("torch.argmin", "torch.Tensor.argmin")
def argmin(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return reduce_rows(lambda rows: _first_extreme(rows, "min").int64(), input, dim, keepdim)


def shared_among_ties(rows: Any, index: Any) -> Any:
    """One element of each row, with its gradient shared evenly among the elements that equal it."""
    value = rows.gather(1, index)
    if not rows.dtype.is_float():
        return value
    wide, value = rows.float64(), value.float64().detach()
    ties = equals(wide, value) & (wide.abs() < math.inf)
    nothing = jt.ternary(ties, wide - value, jt.zeros_like(wide)).sum(1, keepdims=True)
    return (value + nothing / ties.int32().sum(1, keepdims=True).maximum(1)).cast(rows.dtype)


def shared_extreme(rows: Any, which: str) -> Any:
    return shared_among_ties(rows, _first_extreme(rows, which))


def _extreme(input: Any, dim: Any, keepdim: bool, which: str) -> Any:
    if isinstance(dim, jt.Var):
        pairs = jt.stack([input.broadcast(dim), dim.broadcast(input)], -1)
        return reduce_rows(lambda rows: shared_extreme(rows, which), pairs, -1, False)
    if dim is None:
        return reduce_rows(lambda rows: shared_extreme(rows, which), input, None, False)
    return Selected(
        reduce_rows(lambda rows: rows.gather(1, _first_extreme(rows, which)), input, dim, keepdim),
        reduce_rows(lambda rows: _first_extreme(rows, which).int64(), input, dim, keepdim),
    )


@rewrite("torch.max", "torch.Tensor.max")
def largest(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return _extreme(input, dim, keepdim, "max")


@rewrite("torch.min", "torch.Tensor.min")
def smallest(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return _extreme(input, dim, keepdim, "min")
