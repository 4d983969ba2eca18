"""More reductions."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .reductions import mean, shared_extreme, std, total, var
from .rows import axes_of, equals, reduce_rows


def is_nonzero(input: Any) -> Any:
    return equals(input, 0).logical_not() if input.dtype.is_float() else input != 0


@rewrite("torch.all", "torch.Tensor.all")
def every(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return is_nonzero(input).all_(axes_of(input, dim), keepdim).bool()


@rewrite("torch.any", "torch.Tensor.any")
def some(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return is_nonzero(input).any_(axes_of(input, dim), keepdim).bool()


@rewrite("torch.count_nonzero", "torch.Tensor.count_nonzero")
def count_nonzero(input: Any, dim: Any = None) -> Any:
    return is_nonzero(input).int64().sum(axes_of(input, dim))


@rewrite("torch.amax", "torch.Tensor.amax")
def amax(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return reduce_rows(lambda rows: shared_extreme(rows, "max"), input, dim, keepdim)


@rewrite("torch.amin", "torch.Tensor.amin")
def amin(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return reduce_rows(lambda rows: shared_extreme(rows, "min"), input, dim, keepdim)


@rewrite("torch.aminmax", "torch.Tensor.aminmax")
def aminmax(input: Any, *, dim: int | None = None, keepdim: bool = False) -> Any:
    return amin(input, dim, keepdim), amax(input, dim, keepdim)


def row_logsumexp(rows: Any) -> Any:
    """In float64, less each row's largest element where that is finite."""
    rows = rows.float64()
    shift = jt.arg_reduce(rows, "max", 1, True)[1] if rows.shape[1] else rows.sum(1, keepdims=True)
    shift = jt.ternary(shift.abs() < math.inf, shift, jt.zeros_like(shift)).detach()
    return (rows - shift).exp().sum(1, keepdims=True).log() + shift


@rewrite("torch.logsumexp", "torch.Tensor.logsumexp")
def logsumexp(input: Any, dim: Any, keepdim: bool = False) -> Any:
    return reduce_rows(row_logsumexp, input, dim, keepdim).cast(input.dtype)


@rewrite("torch.nansum", "torch.Tensor.nansum")
def nansum(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return total(jt.ternary(jt.isnan(input), jt.zeros_like(input), input), dim, keepdim)


@rewrite("torch.nanmean", "torch.Tensor.nanmean")
def nanmean(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    count = total(jt.isnan(input).logical_not(), dim, keepdim)
    return (nansum(input.float64(), dim, keepdim) / count.float64()).cast(input.dtype)


@rewrite("torch.var_mean")
def var_mean(input: Any, dim: Any = None, *, correction: float = 1, keepdim: bool = False) -> Any:
    return var(input, dim, keepdim=keepdim, correction=correction), mean(input, dim, keepdim)


@rewrite("torch.std_mean")
def std_mean(input: Any, dim: Any = None, *, correction: float = 1, keepdim: bool = False) -> Any:
    return std(input, dim, keepdim=keepdim, correction=correction), mean(input, dim, keepdim)
