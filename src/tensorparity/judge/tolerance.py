"""How far a number may lie from the reference."""

from __future__ import annotations

import functools

import numpy as np

from tensorparity.case.model import Tolerance
from tensorparity.core.values import Array, cast, is_inexact, limits, widen


def error_bound(tolerance: Tolerance, dtype: str, scale: Array) -> Array:
    """`k * eps * scale`. The smallest normal number is in the scale because spacing stops shrinking there."""
    if not is_inexact(dtype):
        return np.zeros(np.shape(scale))
    eps, tiny, _ = limits(dtype)
    finite_scale = np.where(np.isfinite(scale), scale, 0.0)
    return np.asarray(tolerance.k * eps * (finite_scale + tolerance.floor + tiny))


def outside(got: Array, expected: Array, bound: Array, dtype: str) -> Array:
    """Marks the elements of `got` that are wrong. NaN equals only NaN, and the two zeros are equal."""
    if got.dtype.kind == "U" or expected.dtype.kind == "U":
        return np.asarray(got.astype(str) != expected.astype(str))
    if not is_inexact(dtype):
        return np.asarray(widen(got) != widen(cast(expected, dtype)))
    right = np.abs(widen(got) - expected) <= bound
    if not right.all():
        right = right | (got == cast(expected, dtype)) | (np.isnan(got) & np.isnan(expected))
    if got.dtype.kind == "f" and not right.all():
        # A result within rounding of the dtype's limit may fall on either side of it.
        at_limit = (np.abs(expected) + bound > limits(dtype).max) & (bound > 0) & (bound < np.abs(expected))
        right |= np.isinf(got) & at_limit & (np.sign(got) == np.sign(expected))
    return np.asarray(~right)


def largest_share(got: Array, expected: Array, bound: Array, wrong: Array) -> float:
    """The worst error among the elements that are right, as a share of its bound."""
    if got.dtype.kind not in "fc" or expected.dtype.kind == "U":
        return 0.0
    share = np.abs(widen(got) - expected) / bound
    return float(np.maximum.reduce(share, None, initial=0.0, where=(share <= 1) & ~wrong))


@functools.cache
def coarser(first: str, second: str) -> str:
    """The dtype that sets the tolerance where a result has the wrong one, which is reported apart."""
    if is_inexact(first) and is_inexact(second) and ("complex" in first) == ("complex" in second):
        return max(first, second, key=lambda dtype: limits(dtype).eps)
    return first
