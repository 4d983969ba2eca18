"""What the rewrites of reductions, scans and sorts share: each works on the rows of a matrix."""

from __future__ import annotations

import collections
import math
from collections.abc import Callable
from typing import Any

import jittor as jt

Selected = collections.namedtuple("Selected", ["values", "indices"])


def axes_of(input: Any, dim: Any) -> list[int]:
    """Jittor's own calls refuse some negative axes. An axis out of range raises IndexError."""
    axes = range(input.ndim)
    return [axes[dim]] if isinstance(dim, int) else [axes[d] for d in dim or axes]


def reduce_rows(reduce: Callable[[Any], Any], input: Any, dim: Any, keepdim: bool) -> Any:
    """`reduce` gets a matrix with one row for each result."""
    dims, sizes = axes_of(input, dim), list(input.shape)
    kept = [d for d in range(input.ndim) if d not in dims]
    rows = input.permute(kept + dims).reshape([math.prod(sizes[d] for d in part) for part in (kept, dims)])
    shape = [size if d in kept else 1 for d, size in enumerate(sizes) if keepdim or d in kept]
    return reduce(rows).reshape(shape or [1])


def equals(x: Any, y: Any) -> Any:
    """Kernels are built on the assumption that there is no NaN, so `==` alone may hold for one."""
    return (x == y) & jt.isnan(x).logical_not()


def root(x: Any, degree: float = 2) -> Any:
    """With the gradient 0 at 0, where it would be infinite."""
    zero = equals(x, 0)
    safe = jt.ternary(zero, jt.ones_like(x), x)
    return jt.ternary(zero, jt.zeros_like(x), safe.sqrt() if degree == 2 else (safe.log() / degree).exp())


def map_rows(change: Callable[[Any], Any], input: Any, dim: int) -> Any:
    """`change` gets a matrix whose rows lie along `dim`, and returns one of the same shape."""
    moved = input.transpose(range(input.ndim)[dim], input.ndim - 1)
    rows = change(moved.reshape([math.prod(moved.shape[:-1]), moved.shape[-1]]))
    return rows.reshape(moved.shape).transpose(range(input.ndim)[dim], input.ndim - 1)
