"""Evenly spaced numbers."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import full


def steps(count: int, start: Any, step: Any, dtype: str) -> Any:
    return paddle.arange(count, dtype=dtype) * full((), step, dtype) + full((), start, dtype)


def evenly(count: int, first: float, last: float, step: float) -> Any:
    at, size = paddle.arange(count, dtype="float64"), full((), step, "float64")
    rising = at * size + full((), first, "float64")
    return paddle.where(at < (count + 1) // 2, rising, full((), last, "float64") - (count - 1 - at) * size)
