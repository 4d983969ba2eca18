"""The formulas of layers.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def equal_windows(size: Any, count: int) -> Any:
    """The averaging matrix of one axis, as Jittor lays out its windows."""
    stride = size // count
    length, starts = size - (count - 1) * stride, stride * np.arange(count)[:, None]
    return ((np.arange(size) >= starts) & (np.arange(size) < starts + length)) / length


def as_adaptive_pool_uses_equal_windows(x: Array, size: Any, cot: Any, wrt: str | None) -> Any:
    rows, columns = map(equal_windows, x.shape[2:], np.broadcast_to(size, 2))
    return rows.T @ cot @ columns if wrt else rows @ x @ columns.T
