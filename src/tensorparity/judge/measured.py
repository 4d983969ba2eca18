"""Compares with another framework's own answer, allowing for the rounding that a float64 run has measured."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tensorparity.case.model import ROUNDED, Tolerance
from tensorparity.core.values import Array, Tensor, is_inexact, limits, widen
from tensorparity.judge import noise
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.tolerance import error_bound, outside
from tensorparity.judge.wording import worst_index

# One float64 run is one sample of the noise, and another order of summation can be many times worse.
MEASURED = Tolerance("measured", 64)
# Optimizers hold constants such as 1 - 0.999 in float32, which alone moves an update by 400 epsilons.
UPDATE = Tolerance("update", 1024)
# In half precision those two would excuse errors of several percent.
HALF = Tolerance("half", 8)


class Gap(NamedTuple):
    mismatch: Mismatch
    size: float | None = None  # at the worst element
    noise: float | None = None


@np.errstate(all="ignore")
def value_gap(got: Array, expected: Array, wide: Array | None) -> Gap | None:
    if {got.shape, expected.shape} == {(), (1,)}:  # Jittor has no rank 0
        got = got.reshape(expected.shape)
    dtype = expected.dtype.name
    if got.shape != expected.shape:
        return Gap(_mismatch("shape", got, expected))
    if got.dtype != expected.dtype and (is_inexact(dtype) or is_inexact(got.dtype.name)):
        return Gap(_mismatch("dtype", got, expected))
    if not is_inexact(dtype):
        return _beyond(got, expected, np.zeros(()), np.zeros(()))
    precise = widen(expected) if wide is None or wide.shape != expected.shape else wide
    eps = limits(dtype).eps
    scale = noise.noise(expected, precise) / eps + np.abs(precise) + noise.typical(precise)
    return _beyond(got, expected, error_bound(_in(dtype, MEASURED), dtype, scale), eps * scale)


def update_gap(got: Array, expected: Array, wide: Array | None, before: Array) -> Gap | None:
    """A weight's rounding must not hide its update, which is far smaller."""
    dtype, update = expected.dtype.name, widen(expected) - before
    eps = limits(dtype).eps
    scale = np.abs(widen(expected)) + noise.own_error(expected, expected if wide is None else wide) / eps
    room = error_bound(_in(dtype, UPDATE), dtype, np.abs(update) + noise.typical(update))
    return _beyond(
        got.reshape(expected.shape), expected, 2 * error_bound(ROUNDED, dtype, scale) + room, eps * scale
    )


def _in(dtype: str, tolerance: Tolerance) -> Tolerance:
    return HALF if dtype == "float16" else tolerance


def _beyond(got: Array, expected: Array, bound: Array, rounding: Array) -> Gap | None:
    dtype = expected.dtype.name if is_inexact(expected.dtype.name) else "int64"
    wrong = outside(got, widen(expected), bound, dtype)
    if not wrong.any():
        return None
    index = worst_index(got, expected, wrong)
    size = abs(widen(got)[index] - widen(expected)[index])
    noise_there = np.broadcast_to(rounding, got.shape)[index]
    return Gap(_mismatch("values", got, expected, wrong), float(size), float(noise_there))


def _mismatch(part: str, got: Array, expected: Array, wrong: Array | None = None) -> Mismatch:
    right, seen = (Tensor(array, array.dtype.name) for array in (expected, got))
    return Mismatch(part.removesuffix("s"), part, expected=right, got=seen, wrong=wrong)
