"""Pools over two or three spatial axes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.base import dtype_of
from tensorparity.compat.kernels.paddle.detour import Detour
from tensorparity.compat.kernels.windows import Shape, Windows, spans_inside


def _ranks(x: Any) -> Any:
    """In the order of `x`, with NaN on top. The native pools pass over NaN and over the lowest number."""
    largest = np.finfo(dtype_of(x)).max
    return x.clip(float(-np.nextafter(largest, -largest)), float(largest)).masked_fill(x.isnan(), math.inf)


def _rows(x: Any) -> Any:
    return x.reshape([x.shape[0] * x.shape[1], -1])


def _maxima(pool: Callable[[Any], Any], x: Any) -> tuple[Any, Any]:
    """The native pool finds the places and sends the gradient there. The values come from `x` itself."""
    values, detour = x.detach(), Detour()
    found, indices = pool(*detour.enter(x, values=[_ranks(values)]))
    places, shape = _rows(indices), x.shape

    def scattered(incoming: Any) -> list[Any]:
        zeros = paddle.zeros([len(places), math.prod(shape[2:])], incoming.dtype)
        total = zeros.put_along_axis(places.astype("int64"), _rows(incoming), 1, "add", broadcast=False)
        return [total.reshape(shape)]

    detour.rule = scattered
    return detour.leave(found, paddle.index_sample(_rows(values), places).reshape(found.shape)), indices


def _maxima_by_table(x: Any, windows: Windows) -> tuple[Any, Any]:
    table = np.zeros((1, 1), "int64")  # [window, element], into the flattened image
    for spans, size in zip(spans_inside(windows), windows.sizes, strict=True):
        width = max(map(len, spans))
        along = np.array([[*span, *[span[-1]] * (width - len(span))] for span in spans])
        table = (table[:, None, :, None] * size + along[None, :, None, :]).reshape(
            len(table) * len(along), -1
        )
    places, rows = paddle.to_tensor(table.ravel()), _rows(x)
    boxes = _ranks(rows.detach()).index_select(places, 1).reshape([-1, *table.shape])
    best = boxes.argmax(2) + paddle.arange(len(table)) * table.shape[1]
    indices, shape = places.gather(best.flatten()).reshape(best.shape), [*x.shape[:2], *windows.counts]
    return rows.take_along_axis(indices, 1, broadcast=False).reshape(shape), indices.reshape(shape)


def _steps(windows: Windows) -> list[list[int]]:
    return [list(windows.kernel), list(windows.stride), list(windows.padding)]


def max_pool(x: Any, windows: Windows) -> tuple[Any, Any]:
    ceil_mode = max(windows.overhang()) > 0
    # Rounding up, Paddle would add a window on any axis whose last one stops short.
    if max(windows.dilation) > 1 or (ceil_mode and min(windows.overhang()) < 0):
        return _maxima_by_table(x, windows)
    pool = F.max_pool2d if x.ndim == 4 else F.max_pool3d
    return _maxima(lambda ranks: pool(ranks, *_steps(windows), return_mask=True, ceil_mode=ceil_mode), x)


def adaptive_max_pool(x: Any, counts: Shape) -> tuple[Any, Any]:
    pool = F.adaptive_max_pool2d if x.ndim == 4 else F.adaptive_max_pool3d
    return _maxima(lambda ranks: pool(ranks, list(counts), return_mask=True), x)


def box_means(x: Any, windows: Windows) -> Any:
    """Each window's sum over the whole kernel's volume."""
    kernel, stride, padding = _steps(windows)
    if x.ndim == 5:  # in two steps, since the kernel for volumes has no second derivative
        batch, channels, depth = x.shape[:3]
        planes = box_means(x.flatten(1, 2), Windows(*[field[1:] for field in windows]))
        lengthwise = Windows(
            (depth, math.prod(windows.counts[1:])),
            *[(field[0], other) for field, other in zip(windows[1:5], (1, 1, 0, 1), strict=True)],
            (windows.counts[0], math.prod(windows.counts[1:])),
        )  # type: ignore[call-arg]
        means = box_means(planes.reshape([batch, channels, depth, -1]), lengthwise)
        return means.reshape([batch, channels, *windows.counts])
    if max(windows.overhang()) > 0:
        widths = [
            w for p, over in zip(padding, windows.overhang(), strict=True) for w in (p, p + max(over, 0))
        ]
        x, padding = F.pad(x, [0, 0, 0, 0, *widths]), [0, 0]
    if x.dtype == paddle.float64:  # the pool's gradient divides in float32
        sums = F.conv2d(
            x.reshape([-1, 1, *x.shape[2:]]), paddle.ones([1, 1, *kernel], x.dtype), None, stride, padding
        )
        return sums.reshape([*x.shape[:2], *windows.counts]) / math.prod(kernel)
    return F.avg_pool2d(x, kernel, stride, padding, exclusive=False)


def _means_by_slices(x: Any, counts: Shape) -> Any:
    for axis, count in enumerate(counts, 2):
        spans = [(at * x.shape[axis] // count, -(-(at + 1) * x.shape[axis] // count)) for at in range(count)]
        x = paddle.stack([x.slice([axis], [a], [b]).sum(axis) / (b - a) for a, b in spans], axis)
    return x


def adaptive_means(x: Any, counts: Shape) -> Any:
    if x.dtype == paddle.float64:  # the pool's gradient divides in float32
        return _means_by_slices(x, counts)
    if x.ndim == 4:
        return F.adaptive_avg_pool2d(x, list(counts))
    planes = F.adaptive_avg_pool2d(x.flatten(1, 2), list(counts[1:])).reshape([*x.shape[:3], -1])
    return F.adaptive_avg_pool2d(planes, [counts[0], planes.shape[3]]).reshape([*x.shape[:2], *counts])
