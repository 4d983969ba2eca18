"""Which pixels a resized one is made of, and with what weights. It depends on shapes alone."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np


class Resizing(NamedTuple):
    """Of one axis."""

    size: int
    new_size: int
    step: float  # old pixels for each new one
    mode: str  # nearest, nearest-exact, linear or cubic
    align_corners: bool
    antialias: bool


def cubic_weight(distance: Any, a: float, is_near: bool) -> Any:
    """Keys' kernel, at a distance of up to 1 or from 1 to 2."""
    if is_near:
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1
    return a * (distance - 1) * (distance - 2) * (distance - 2)


def _nearest(axis: Resizing) -> Any:
    centres = np.arange(axis.new_size, dtype="float32") + np.float32(0 if axis.mode == "nearest" else 0.5)
    return (centres * np.float32(axis.step)).astype("int64")  # PyTorch's rounding decides the pixel


def _smoothed(axis: Resizing) -> tuple[Any, Any]:
    """The kernel is stretched over the pixels that shrink into one, and cut off at the border."""
    stretch = max(axis.step, 1)
    reach = stretch * (1 if axis.mode == "linear" else 2)
    centres = (np.arange(axis.new_size)[:, None] + 0.5) * axis.step
    taps = np.floor(centres - reach + 0.5).astype("int64") + np.arange(int(2 * reach) + 2)
    distance = abs(taps + 0.5 - centres) / stretch
    if axis.mode == "linear":
        weights = np.maximum(1 - distance, 0)
    else:
        far = cubic_weight(np.minimum(distance, 2), -0.5, False)
        weights = np.where(distance < 1, cubic_weight(distance, -0.5, True), far)
    weights = weights * ((taps >= 0) & (taps < axis.size))
    return taps, weights / weights.sum(1, keepdims=True)


def _interpolated(axis: Resizing, dtype: str) -> tuple[Any, Any]:
    places, step = np.arange(axis.new_size, dtype="float64")[:, None], float(np.dtype(dtype).type(axis.step))
    sources = (places * step if axis.align_corners else (places + 0.5) * step - 0.5).astype(dtype)
    sources = np.maximum(sources, 0) if axis.mode == "linear" else sources
    left = np.floor(sources)
    share = (sources - left).astype("float64")
    if axis.mode == "linear":
        return left.astype("int64") + np.arange(2), np.hstack([1 - share, share])
    weights = [cubic_weight(abs(share - tap), -0.75, tap in (0, 1)) for tap in range(-1, 3)]
    return left.astype("int64") + np.arange(-1, 3), np.hstack(weights)


@functools.lru_cache(256)
def taps_of(axis: Resizing, dtype: str) -> tuple[Any, Any]:
    """Positions and weights, both [new pixel, tap]. Nobody may write to them."""
    if axis.mode.startswith("nearest"):
        taps, weights = _nearest(axis)[:, None], np.ones((axis.new_size, 1))
    elif axis.size == axis.new_size and (axis.step == 1 or axis.mode == "linear"):
        taps, weights = np.arange(axis.size)[:, None], np.ones((axis.size, 1))
    else:
        taps, weights = _smoothed(axis) if axis.antialias else _interpolated(axis, dtype)
    return taps.clip(0, axis.size - 1), weights
