"""Histograms and covariances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, filled, floating, number
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.ops.along_axes import named_result, require_floats, widest

Histogram = named_result("histogram", "hist bin_edges")


def _tally(bins: Tensor, weights: Tensor | None, size: int) -> Tensor:
    terms = filled(bins._shape, 1, dtypes.int64) if weights is None else widest(constant(weights))
    zeros = filled((size,), 0, terms._dtype)
    return zeros if 0 in bins._shape else zeros.index_add(0, cast(bins, dtypes.int64), terms)


@api("bincount", method=True)
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    if input._shape == (0,) and minlength >= 0:
        return filled((int(minlength),), 0, dtypes.int64)
    if len(input._shape) != 1 or input._dtype.kind != dtypes.INTEGER or int(input.min()) < 0 or minlength < 0:
        raise RuntimeError("bincount takes a vector of integers and a minlength, none of them negative")
    if weights is not None and weights._shape != input._shape:
        raise RuntimeError(f"bincount needs {input._shape[0]} weights, not the shape {list(weights._shape)}")
    counts = _tally(input, weights, max(int(input.max()) + 1, int(minlength)))
    if weights is None:
        return counts
    return cast(counts, dtypes.float32 if weights._dtype is dtypes.float32 else dtypes.float64)


def _bounds(input: Tensor, given: Sequence[Any] | None, margin: float) -> tuple[float, float]:
    """`margin` widens a range of one value."""
    if given is None:
        given = (0, 0) if 0 in input._shape else input.aminmax()
    low, high = (float(number(bound).real) for bound in given)
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise RuntimeError(f"the range of a histogram must be finite and rise, unlike [{low}, {high}]")
    return (low - margin, high + margin) if low == high else (low, high)


@api("histc", method=True, out=True)
def histc(input: Tensor, bins: int = 100, min: Any = 0, max: Any = 0) -> Tensor:
    require_floats("histc", input._dtype)
    if bins <= 0:
        raise RuntimeError(f"histc needs bins > 0, not {bins}")
    x = constant(input).flatten()
    low, high = _bounds(x, None if min == max and 0 not in x._shape else (min, max), 1)
    x = x.masked_select((x >= low) & (x <= high))
    places = cast(cast(widest((x - low) * bins) / (high - low), x._dtype), dtypes.int64)
    return cast(_tally(places.clamp(max=bins - 1), None, bins), input._dtype)


@api("histogram", method=True, out=True)
def histogram(
    input: Tensor,
    bins: Any = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Any:
    require_floats("histogram", input._dtype)
    x = constant(input).flatten()
    if isinstance(bins, Tensor) and range is not None:
        raise TypeError("histogram takes a range only with a number of bins")
    edges = (
        bins
        if isinstance(bins, Tensor)
        else torch.linspace(*_bounds(x, range, 0.5), bins + 1, dtype=x._dtype)
    )
    if len(edges._shape) != 1 or (size := edges._shape[0] - 1) < 1:
        raise RuntimeError("histogram needs one or more bins")
    inside = (x >= edges[0]) & (x <= edges[-1])
    places = (torch.bucketize(x.masked_select(inside), edges, right=True) - 1).clamp(max=size - 1)
    weights = None if weight is None else weight.flatten().masked_select(inside)
    counts = cast(_tally(places, weights, size), x._dtype)
    return Histogram(counts / (counts.sum() * edges.diff()) if density else counts, edges)


@api("cov", method=True)
def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    if len(input._shape) > 2 or input._dtype is dtypes.bool_:
        raise RuntimeError("cov takes a vector or a matrix of numbers")
    x = cast(input if len(input._shape) == 2 else input.reshape(1, -1), floating(input._dtype))
    weights = filled(x._shape[1:], 1, x._dtype.to_real())
    for given in (fweights, aweights):
        if given is not None and (given._shape != weights._shape or (given < 0).any()):
            raise RuntimeError(f"cov needs {weights._shape[0]} weights, none of them negative")
        weights = weights if given is None else weights * given
    count = weights.sum()
    lost = correction if aweights is None else correction * (weights * aweights).sum() / count
    centred = x - (x * weights).sum(1, True) / count
    return (centred @ (centred * weights).t().conj() / (count - lost).clamp(min=0)).squeeze()


@api("corrcoef", method=True)
def corrcoef(input: Tensor) -> Tensor:
    covariance = cov(input)
    if not covariance._shape:
        return covariance / covariance
    spreads = covariance.diagonal().sqrt()
    return (covariance / spreads.unsqueeze(1) / spreads).clamp(-1, 1)
