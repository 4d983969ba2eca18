"""Sums, products, moments and truth values, whole or along axes."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, filled, floating, integers
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call, constant
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.along_axes import (
    Dims,
    accumulated,
    as_runs,
    count_along,
    kernel,
    length_along,
    reduced_axes,
    reduced_shape,
    require_floats,
    total,
    widest,
    working,
    zeros_from,
)

DType = dtypes.dtype | None


@api("sum", method=True, out=True)
def sum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    terms, dtype = accumulated(input, dtype)
    return cast(total(terms, reduced_axes(input, dim), keepdim), dtype)


@api("mean", method=True, out=True)
def mean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    require_floats("mean", dtype or input._dtype)
    (terms, dtype), over = accumulated(input, dtype), reduced_axes(input, dim)
    return cast(total(terms, over, keepdim, count_along(input, over)), dtype)


@api("nansum", method=True, out=True)
def nansum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    return sum(torch.where(input.isnan(), filled((), 0, input._dtype), input), dim, keepdim, dtype=dtype)


@api("nanmean", method=True, out=True)
def nanmean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    require_floats("nanmean", input._dtype)
    terms, dtype = accumulated(input, dtype)
    return cast(widest(nansum(terms, dim, keepdim)) / sum(~input.isnan(), dim, keepdim), dtype)


@api("Tensor.sum_to_size", aliases=True)
def sum_to_size(self: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    shape = integers(sizes if size is None else (size,))
    if broadcast_shapes(shape, self._shape) != self._shape:
        raise RuntimeError(f"the size {list(shape)} does not broadcast to {list(self._shape)}")
    extra = len(self._shape) - len(shape)
    over = [at for at, old in enumerate(self._shape) if at < extra or shape[at - extra] != old]
    return reshaped(sum(self, over), shape) if over else self


@api("count_nonzero", method=True)
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    return sum(_is_nonzero(input), dim)


def _is_nonzero(input: Tensor) -> Tensor:
    return input if input._dtype is dtypes.bool_ else input != 0


@api("prod", method=True, out=True)
def prod(input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """Multiplies halves together. The frameworks' gradients divide by each factor, even by 0."""
    factors, dtype = accumulated(input, dtype)
    shape = reduced_shape(input, reduced_axes(input, dim), keepdim)
    if 0 in input._shape:
        return cast(zeros_from(factors, shape) + 1, dtype)
    if dim is None:
        factors, dim = reshaped(factors, (math.prod(input._shape),)), 0
    runs = as_runs(factors, length_along(factors, dim)[0])
    runs = widest(runs) if runs._shape[1] > 2 else runs  # a part of the product may be out of range
    spare = []
    while (length := runs._shape[1]) > 1:
        if length % 2:
            spare.append(runs.narrow(1, length - 1, 1))
        runs = runs.narrow(1, 0, length // 2) * runs.narrow(1, length // 2, length // 2)
    for factor in spare:
        runs = runs * factor
    return reshaped(cast(runs, dtype), shape)


def _truth(input: Tensor, dim: Dims, keepdim: bool, of_all: bool) -> Tensor:
    over = () if isinstance(dim, tuple | list) and not dim else reduced_axes(input, dim)
    result, shape = _is_nonzero(input), reduced_shape(input, over, keepdim)
    if over and 0 in input._shape:
        result = filled(shape, of_all, dtypes.bool_)
    elif over:
        result = call(kernel.truth, result, over, shape, of_all, shape=shape)
    return cast(result, dtypes.uint8) if input._dtype is dtypes.uint8 else result


@api("all", method=True, out=True)
def every(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    return _truth(input, dim, keepdim, True)


@api("any", method=True, out=True)
def some(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    return _truth(input, dim, keepdim, False)


def _variance(
    input: Tensor, dim: Dims, unbiased: bool | None, keepdim: bool, correction: float | None
) -> Tensor:
    """In a dtype that may be wider."""
    require_floats("var or std", input._dtype)
    if input._dtype.is_complex:
        real, imag = (_variance(x, dim, unbiased, keepdim, correction) for x in (input.real, input.imag))
        return real + imag
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("var and std take `unbiased` or `correction`, not both")
    x, over = working(input), reduced_axes(input, dim)
    count = count_along(x, over)
    # From the first element, so that equal elements have a variance of exactly 0.
    x = call(kernel.from_first, x, over) if over and 0 not in x._shape else x - constant(x)
    squares = call(kernel.square, x - total(x, over, True, count), shape=x._shape)
    lost = correction if correction is not None else 1 if unbiased is None else int(unbiased)
    return total(squares, over, keepdim, max(count - lost, 0))


@api("var", method=True, out=True)
def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    return cast(_variance(input, dim, unbiased, keepdim, correction), input._dtype.to_real())


@api("std", method=True, out=True)
def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    require_floats("std", input._dtype)
    variance = _variance(
        widest(input), dim, unbiased, keepdim, correction
    )  # it may not fit where its root does
    return cast(call(kernel.root, variance, shape=variance._shape), input._dtype.to_real())


@api("var_mean")
def var_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    variance = var(input, dim, unbiased, keepdim, correction=correction)
    return variance, mean(input, None if isinstance(dim, bool) else dim, keepdim)


@api("std_mean")
def std_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    spread = std(input, dim, unbiased, keepdim, correction=correction)
    return spread, mean(input, None if isinstance(dim, bool) else dim, keepdim)


@api("logsumexp", "special.logsumexp", method=True, out=True)
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    dtype, over = floating(input._dtype), reduced_axes(input, dim)
    x = working(cast(input, dtype))
    if 0 in x._shape:
        return cast(total(x, over, keepdim).log(), dtype)
    peak = constant(x).amax(over, True)
    terms = (x - torch.where(peak.isinf(), 0.0, peak)).exp()
    shape = reduced_shape(input, over, keepdim)
    return cast(total(terms, over, keepdim).log() + reshaped(peak, shape), dtype)
