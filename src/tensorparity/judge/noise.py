"""Rounding noise on real data, where a tensor is too large to take its Jacobian. See docs/judging.md."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from tensorparity.core.values import Array

_SAMPLED = 2**16
_OUTLIER = 32


def typical(values: Array) -> float:
    """The median size of what is not zero. A mean would let a mask of -1e38 excuse everything else."""
    sizes = np.abs(values.reshape(-1)[:: values.size // _SAMPLED | 1])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.median(sizes)) if sizes.size else 0.0


def own_error(narrow: Array, wide: Array) -> Array:
    error = np.asarray(np.abs(narrow - wide))
    return np.where(np.isfinite(error), error, 0.0)


def noise(narrow: Array, wide: Array) -> Array:
    """For each element, its own rounding error or the largest among those of ordinary size."""
    error = own_error(narrow, wide)
    usual = np.abs(wide) <= _OUTLIER * typical(wide)
    return np.asarray(np.maximum(error, np.max(error, initial=0.0, where=usual)))


def terms(size: int, other_sizes: Iterable[int]) -> float:
    """About how many terms are summed into each of `size` elements. Exact for a sum and a matrix product."""
    first, second, *_ = sorted([*other_sizes, 1, 1], reverse=True)
    return max(1.0, first / max(size, 1), math.sqrt(first * second / max(size, 1)))
