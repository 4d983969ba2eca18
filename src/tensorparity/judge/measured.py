"""Compares with another framework's own answer, allowing for the rounding that further runs have measured.

Tensors are read a chunk at a time, so they may be mapped files of any size. See docs/judging.md.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tensorparity.case.model import ROUNDED, Tolerance
from tensorparity.core.values import Array, is_inexact, limits, widen
from tensorparity.judge.noise import own_error, typical
from tensorparity.judge.tolerance import error_bound, outside

# One float64 run is one sample of the noise, and another order of summation can be many times worse.
MEASURED = Tolerance("measured", 64)
# Optimizers hold constants such as 1 - 0.999 in float32, which alone moves an update by 400 epsilons.
UPDATE = Tolerance("update", 1024)
# In half precision those two would excuse errors of several percent.
HALF = Tolerance("half", 8)
_JUMP = 256  # an error this many times the usual one is no rounding: the element has crossed a threshold
_CHUNK, _BLOCK = 2**16, 32


class Gap(NamedTuple):
    part: str  # values, shape or dtype
    detail: str
    size: float | None = None  # at the worst element
    noise: float | None = None


def sample(values: Array) -> Array:
    return np.asarray(values.reshape(-1)[:: values.size // _CHUNK | 1])


def rule_for(dtype: str, tolerance: Tolerance) -> Tolerance:
    return HALF if dtype in ("float16", "bfloat16") else tolerance


@np.errstate(all="ignore")
def value_gap(
    got: Array,
    expected: Array,
    wide: Array | None,
    nearby: Sequence[Array] = (),
    dtype: str = "",
    beside: float = 0.0,
    first_only: bool = False,
) -> Gap | None:
    """`wide` is the answer in float64, and `nearby` are those for inputs that are a few roundings away.

    `beside` is the size of its neighbours, which sets the scale of a tensor whose true value is zero.
    With `first_only` it stops at the first chunk that has a gap.
    """
    if got.shape != expected.shape and {got.shape, expected.shape} != {(), (1,)}:  # Jittor has no rank 0
        return Gap("shape", f"it has the shape {got.shape} where {expected.shape} is right")
    if got.dtype != expected.dtype and (is_inexact(expected.dtype.name) or is_inexact(got.dtype.name)):
        return Gap("dtype", f"it has the dtype {got.dtype} where {expected.dtype} is right")
    dtype, right = dtype or expected.dtype.name, expected.reshape(-1)
    others = [other.reshape(-1) for other in nearby if other.shape == expected.shape]

    def swing(part: slice) -> Array:
        moved = [own_error(widen(other[part]), right[part]) for other in others]
        return np.asarray(np.max(moved, axis=0)) if moved else np.zeros(())

    if not is_inexact(dtype):
        return _scan(got, expected, "int64", lambda _: 0, lambda part: (swing(part), np.zeros(())))
    precise = right if wide is None or wide.shape != expected.shape else wide.reshape(-1)
    eps, rule, usual = limits(dtype).eps, rule_for(dtype, MEASURED), typical(right)
    shared, jump = (0.0, 0.0) if precise is right else _shared_noise(sample(right), sample(precise), eps)
    if precise is not right and np.max(np.abs(sample(precise)), initial=0.0) < eps * beside:
        usual = max(usual, beside)

    @functools.cache
    def by_column() -> Array:
        if expected.ndim < 2 or right.size < _BLOCK // 4 * expected.shape[-1]:
            return np.zeros(1)
        rows = [array.reshape(-1, expected.shape[-1]) for array in (right, precise)]
        narrow, exact = (np.asarray(array[:: len(array) // _BLOCK | 1]) for array in rows)
        errors, sizes = (np.median(values, axis=0) for values in (own_error(narrow, exact), np.abs(narrow)))
        return np.asarray(np.fmin(errors, _JUMP * eps * sizes))

    def room(part: slice) -> tuple[Array, Array]:
        size, own = np.abs(widen(right[part])), own_error(right[part], widen(precise[part]))
        rounding = np.maximum(np.minimum(own, jump + _JUMP * eps * size), shared)
        if precise is not right:  # a row or a column may be far larger than the rest, and so its noise
            in_column = by_column()[(part.start + np.arange(size.size)) % by_column().size]
            in_row = np.fmin(_around(own), _JUMP * eps * _around(size))
            rounding = np.maximum(rounding, np.maximum(in_row, in_column))
        rounding = rounding + eps * (size + usual)
        # Twice, since a jump may go either way.
        return np.maximum(error_bound(rule, dtype, rounding / eps), 2 * own) + 2 * swing(part), rounding

    def least(part: slice) -> Array:
        return np.asarray(rule.k * (eps * (np.abs(right[part]) + usual) + shared))

    return _scan(got, expected, dtype, least, room, first_only)


def _around(values: Array) -> Array:
    """For each element, the largest median of its block and the two beside it. No one element moves it."""
    if values.size < _BLOCK:
        return np.zeros(values.size)
    medians = np.median(values[: values.size // _BLOCK * _BLOCK].reshape(-1, _BLOCK), axis=1)
    beside = np.lib.stride_tricks.sliding_window_view(np.pad(medians, (1, 2)), 3).max(1)
    return np.nan_to_num(np.repeat(beside, _BLOCK)[: values.size], posinf=0)


def _shared_noise(narrow: Array, wide: Array, eps: float) -> tuple[float, float]:
    """The error that any element may have, and that past which an element's own says nothing of others."""
    errors = np.sort(own_error(narrow, wide)[(wide != 0) | (narrow != 0)])
    if not errors.size:
        return 0.0, 0.0
    jump = _JUMP * (float(errors[(errors.size - 1) // 2]) + eps * typical(wide))
    roundings = errors[errors <= jump]
    return float(roundings[max(0, roundings.size - 2 - roundings.size // 1000)]), jump


@np.errstate(all="ignore")
def update_gap(
    got: Array, expected: Array, wide: Array | None, before: Array, dtype: str = "", summed: int = 0
) -> Gap | None:
    """A weight's rounding must not hide its update, which is far smaller.

    `summed` is the number of elements in the norm by which the gradients may have been clipped.
    """
    dtype = dtype or expected.dtype.name
    right, start = expected.reshape(-1), before.reshape(-1)
    precise = right if wide is None else wide.reshape(-1)
    eps, usual = limits(dtype).eps, typical(widen(sample(right)) - sample(start))
    share = eps * rule_for(dtype, Tolerance("update", max(UPDATE.k, math.isqrt(summed)))).k

    def least(part: slice) -> Array:
        step = np.abs(right[part] - start[part])
        return np.asarray(2 * ROUNDED.k * eps * np.abs(right[part]) + share * (step + usual))

    def room(part: slice) -> tuple[Array, Array]:
        own = own_error(right[part], widen(precise[part]))
        bound = np.nan_to_num(least(part), posinf=0) + 2 * error_bound(ROUNDED, dtype, own / eps)
        in_row = _around(np.abs(widen(right[part]) - start[part]))
        return bound + 4 * error_bound(ROUNDED, dtype, in_row), eps * np.abs(right[part]) + own

    return _scan(got, expected, dtype, least, room)


def _scan(
    got: Array,
    expected: Array,
    dtype: str,
    least: Callable[[slice], Array | int],
    room: Callable[[slice], tuple[Array, Array]],
    first_only: bool = False,
) -> Gap | None:
    """`room` gives a chunk's bound and noise. `least` is a cheap bound that is no wider."""
    seen, right = got.reshape(-1), expected.reshape(-1)
    count, worst = 0, (-1.0, 0, 0.0)
    for start in range(0, right.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        ours, theirs = np.asarray(seen[part]), np.asarray(right[part])
        if is_inexact(dtype) and (np.abs(ours - theirs) - least(part) <= 0).all():
            continue
        bound, rounding = room(part)
        gaps = np.nan_to_num(np.abs(widen(ours) - widen(theirs)), nan=np.inf, posinf=np.inf)
        wrong = outside(ours, widen(theirs), bound, dtype) if is_inexact(dtype) else gaps > bound
        if wrong.any():
            count += int(wrong.sum())
            at = int(np.argmax(np.where(wrong, gaps, -1)))
            if gaps[at] > worst[0]:
                worst = float(gaps[at]), start + at, float(np.broadcast_to(rounding, gaps.shape)[at])
            if first_only:
                break
    if not count:
        return None
    size, at, noise = worst
    detail = f"it gives {str(seen[at]).removesuffix('.0')} where {str(right[at]).removesuffix('.0')} is right"
    if right.size > 1:
        index = [int(i) for i in np.unravel_index(at, expected.shape)]
        detail += f", at {index}; {count} of {right.size} elements differ"
    return Gap("values", detail, size, noise)
