"""Evenly spaced numbers. Their bounds come in an array, so that one kernel serves all."""

from __future__ import annotations

from typing import Any

import jittor as jt
import numpy as np


def _spread(count: int, dtype: str, *values: Any) -> list[Any]:
    held = jt.array(np.array(values, dtype), dtype)
    return [held.reindex([count], [str(at)]) for at in range(len(values))]


def steps(count: int, start: Any, step: Any, dtype: str) -> Any:
    first, size = _spread(count, dtype, start, step)
    return jt.index([count], 0, dtype=dtype) * size + first


def evenly(count: int, first: float, last: float, step: float) -> Any:
    low, high, size, half, end = _spread(count, "float64", first, last, step, (count + 1) // 2, count - 1)
    at = jt.index([count], 0, dtype="float64")
    return jt.ternary(at < half, at * size + low, high - (end - at) * size)
