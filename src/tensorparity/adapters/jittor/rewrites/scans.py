"""Running totals and differences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .rows import Selected, map_rows
from .summaries import row_logsumexp


def _scan(combine: Callable[[Any, Any], Any], rows: Any) -> Any:
    """Each round doubles the number of earlier elements that an element has taken in."""
    reach = 1
    while rows.numel() and reach < rows.shape[1]:
        rows = jt.concat([rows[:, :reach], combine(rows[:, :-reach], rows[:, reach:])], 1)
        reach *= 2
    return rows


@rewrite("torch.cumsum", "torch.Tensor.cumsum")
def cumsum(input: Any, dim: int, *, dtype: Any = None) -> Any:
    input, dim = input if dtype is None else input.cast(dtype), range(input.ndim)[dim]
    if input.dtype.is_float():
        return jt.cumsum(input.float64(), dim).cast(input.dtype)
    return jt.cumsum(input.int64(), dim).cast(dtype or "int64")


@rewrite("torch.cumprod", "torch.Tensor.cumprod")
def cumprod(input: Any, dim: int) -> Any:
    if input.dtype.is_float():
        return map_rows(lambda rows: _scan(jt.multiply, rows.float64()), input, dim).cast(input.dtype)
    return map_rows(lambda rows: _scan(jt.multiply, rows.int64()), input, dim)


@rewrite("torch.logcumsumexp", "torch.Tensor.logcumsumexp")
def logcumsumexp(input: Any, dim: int) -> Any:
    def logaddexp(x: Any, y: Any) -> Any:
        return row_logsumexp(jt.concat([x.reshape(-1, 1), y.reshape(-1, 1)], 1)).reshape(x.shape)

    return map_rows(lambda rows: _scan(logaddexp, rows.float64()), input, dim).cast(input.dtype)


def _running_extreme(input: Any, dim: int, reaches: Callable[[Any, Any], Any]) -> Any:
    def positions(rows: Any) -> Any:
        def better(earlier: Any, later: Any) -> Any:
            old, new = rows.gather(1, earlier), rows.gather(1, later)
            return jt.ternary(
                jt.isnan(new) | (reaches(new, old) & jt.isnan(old).logical_not()), later, earlier
            )

        return _scan(better, rows.index(1)).stop_grad()

    indices = map_rows(positions, input, dim)
    return Selected(input.gather(dim, indices), indices.int64())


@rewrite("torch.cummax", "torch.Tensor.cummax")
def cummax(input: Any, dim: int) -> Any:
    return _running_extreme(input, dim, jt.greater_equal)


@rewrite("torch.cummin", "torch.Tensor.cummin")
def cummin(input: Any, dim: int) -> Any:
    return _running_extreme(input, dim, jt.less_equal)


@rewrite("torch.diff", "torch.Tensor.diff")
def diff(input: Any, n: int = 1, dim: int = -1) -> Any:
    before = (slice(None),) * range(input.ndim)[dim]
    for _ in range(min(n, input.shape[dim])):
        input = input[(*before, slice(1, None))] - input[(*before, slice(None, -1))]
    return input
