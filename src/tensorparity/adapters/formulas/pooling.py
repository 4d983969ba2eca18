"""Models of a pool that counts or divides in another way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def window(case: str, arg: Callable[..., Any]) -> tuple[int, int, int]:
    """The kernel, the stride and the padding."""
    return arg("kernel", 2 if "1d" in case else 3), arg("stride", 2), arg("padding", 1)


def shape_by_ceiling(case: str, arg: Callable[..., Any]) -> tuple[int, ...]:
    """With the windows that would start past the input."""
    (kernel, stride, padding), shape = window(case, arg), arg("x").shape
    return (*shape[:2], *(-((kernel - size - 2 * padding) // stride) + 1 for size in shape[2:]))


def averaged(case: str, arg: Callable[..., Any], counts: Any, cot: Any, whole_kernel: bool) -> Any:
    """The mean of `counts` windows, or with `cot` its gradient."""
    (kernel, stride, padding), x = window(case, arg), arg("x")
    values = x if cot is None else cot
    for axis, count in enumerate(counts[2:], 2):
        offsets = np.arange(x.shape[axis]) - (np.arange(count)[:, None] * stride - padding)
        inside = (offsets >= 0) & (offsets < kernel)
        shares = inside / (kernel if whole_kernel else inside.sum(1, keepdims=True))
        shares = shares if cot is None else shares.T
        terms = np.moveaxis(values, axis, -1)[..., None, :] * shares
        values = np.moveaxis(np.where(shares != 0, terms, 0).sum(-1), -1, axis)
    return values
