"""Padding by widths that are not negative."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt
import numpy as np

from tensorparity.compat.kernels.jittor import base

Widths = tuple[tuple[int, int], ...]
_NUMPY_MODES: dict[str, Any] = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def constant(x: Any, widths: Widths, value: Any) -> Any:
    shape = [size + sum(pair) for size, pair in zip(x.shape, widths, strict=True)]
    where = [f"i{at}-{before}" for at, (before, _) in enumerate(widths)]
    dtype = base.dtype_of(x)
    if value == 0 or (dtype == "float32" and not math.isnan(value)):
        return x.reindex(shape, where, overflow_value=value)
    is_inside = base.full(tuple(x.shape), True, "bool").reindex(shape, where)
    return jt.ternary(is_inside, x.reindex(shape, where), base.full(tuple(shape), value, dtype))


def repeating(x: Any, widths: Widths, mode: str) -> Any:
    """`widths` are those of the last one to three axes. With tables, one kernel serves all modes."""
    kept = x.ndim - len(widths)
    sources = [
        np.pad(np.arange(x.shape[at], dtype="int32"), pair, _NUMPY_MODES[mode])
        for at, pair in enumerate(widths, kept)
    ]
    where = [f"i{at}" if at < kept else f"@e{at - kept}(i{at})" for at in range(x.ndim)]
    shape = [*tuple(x.shape)[:kept], *map(len, sources)]
    return x.reindex(shape, where, extras=[base.from_numpy(table) for table in sources])
