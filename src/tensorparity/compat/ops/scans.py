"""Running totals and differences along an axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, floating
from tensorparity.compat.core.registry import api, for_pairs
from tensorparity.compat.core.tensor import Tensor, base, call, constant
from tensorparity.compat.core.views import expanded, reshaped
from tensorparity.compat.ops.along_axes import (
    accumulated,
    as_runs,
    kernel,
    length_along,
    named_result,
    require_ordered,
    take,
    widest,
    working,
)

DType = dtypes.dtype | None
CumMax, CumMin = named_result("cummax"), named_result("cummin")


def _runs(input: Tensor, dim: int) -> Tensor:
    return as_runs(input, length_along(input, dim)[0])


def _scan(combine: Callable[[Tensor, Tensor], Tensor], runs: Tensor) -> Tensor:
    """Each round doubles the number of earlier elements that an element has taken in."""
    reach, length = 1, 0 if 0 in runs._shape else runs._shape[1]
    while reach < length:
        earlier, later = runs.narrow(1, 0, length - reach), runs.narrow(1, reach, length - reach)
        runs = torch.cat([runs.narrow(1, 0, reach), combine(earlier, later)], 1)
        reach *= 2
    return runs


@api("cumsum", method=True, inplace=True, out=True)
def cumsum(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    terms, dtype = accumulated(input, dtype)
    runs = _runs(terms, dim)
    return cast(reshaped(runs if 0 in runs._shape else call(kernel.running_total, runs), input._shape), dtype)


@for_pairs("cumsum")
def _cumsum_of_pairs(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    input = cast(input, dtype or input._dtype)
    return torch.complex(cumsum(input.real, dim), cumsum(input.imag, dim))


@api("cumprod", method=True, inplace=True, out=True)
def cumprod(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    factors, dtype = accumulated(input, dtype)
    return reshaped(cast(_scan(torch.mul, _runs(widest(factors), dim)), dtype), input._shape)


@api("logcumsumexp", method=True, out=True)
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    if not input._dtype.is_floating_point:
        raise RuntimeError(f"logcumsumexp takes floating point tensors, not {input._dtype}")
    return reshaped(cast(_scan(torch.logaddexp, _runs(widest(input), dim)), input._dtype), input._shape)


def _running_extreme(input: Tensor, dim: int, reaches: Callable[[Tensor, Tensor], Tensor]) -> list[Tensor]:
    require_ordered("cummax or cummin", input)
    runs = _runs(input, dim)
    values = working(constant(runs))

    def better(earlier: Tensor, later: Tensor) -> Tensor:
        old, new = take(values, earlier), take(values, later)
        return torch.where(new.isnan() | (reaches(new, old) & ~old.isnan()), later, earlier)

    length = runs._shape[1]
    index = _scan(better, expanded(reshaped(call(base.arange, length), (1, length, 1)), runs._shape))
    return [reshaped(part, input._shape) for part in (take(runs, index), index)]


@api("cummax", method=True, out=True)
def cummax(input: Tensor, dim: int) -> Any:
    return CumMax(*_running_extreme(input, dim, torch.ge))


@api("cummin", method=True, out=True)
def cummin(input: Tensor, dim: int) -> Any:
    return CumMin(*_running_extreme(input, dim, torch.le))


def _neighbours(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """All elements but the last, and all but the first."""
    length = input.size(dim)
    return input.narrow(dim, 0, max(length - 1, 0)), input.narrow(dim, min(length, 1), max(length - 1, 0))


@api("diff", method=True, out=True)
def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    if not input._shape or n < 0:
        raise RuntimeError("diff needs a tensor with a dimension, and n >= 0")
    if n and (prepend is not None or append is not None):
        input = torch.cat([part for part in (prepend, input, append) if part is not None], dim)
    for _ in range(min(n, input.size(dim))):
        earlier, later = _neighbours(input, dim)
        input = later ^ earlier if input._dtype is dtypes.bool_ else later - earlier
    return input


def _trapezoids(y: Tensor, x: Tensor | None, dx: float | None, dim: int) -> tuple[Tensor, int]:
    """Their areas, and the axis counted from the end."""
    if x is not None and dx is not None:
        raise TypeError("the trapezoid rule takes `x` or `dx`, not both")
    at, length = length_along(y, dim)
    at -= len(y._shape)
    if x is not None and len(x._shape) == 1:
        if x._shape != (length,):
            raise RuntimeError(f"the trapezoid rule needs {length} values of x, not {x._shape[0]}")
        x = reshaped(x, (length, *[1] * (-at - 1)))
    earlier, later = _neighbours(cast(y, floating(y._dtype)), at)
    return (earlier + later) * (diff(x, dim=at) if x is not None else 1 if dx is None else dx) * 0.5, at


@api("trapezoid", "trapz")
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float | None = None, dim: int = -1) -> Tensor:
    areas, at = _trapezoids(y, x, dx, dim)
    return areas.sum(at)


@api("cumulative_trapezoid")
def cumulative_trapezoid(
    y: Tensor, x: Tensor | None = None, *, dx: float | None = None, dim: int = -1
) -> Tensor:
    return cumsum(*_trapezoids(y, x, dx, dim))
