"""Pooling. Windows are listed by position, so one kernel serves every size, stride and padding."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .options import per_axis
from .stable import replaced


def gathered(image: Any, rows: list[list[int]], columns: list[list[int]], fill: float = 0.0) -> Any:
    """[batch, channel, window row, window column, element], with `fill` for a position outside the image."""
    height, width = (max(map(len, windows)) for windows in (rows, columns))
    tables = [
        jt.array([window + [-1] * (size - len(window)) for window in windows])
        for windows, size in ((rows, height), (columns, width))
    ]
    shape = [*image.shape[:2], len(rows), len(columns)]
    where = ["i0", "i1", "@e0(i2,i4)", "@e1(i3,i5)"]
    boxes = image.reindex([*shape, height, width], where, overflow_value=fill, extras=tables)
    return boxes.reshape([*shape, height * width])


def sliding(input: Any, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool) -> list[Any]:
    axes = []
    steps = [per_axis(value, 2) for value in (kernel, stride or kernel, padding, dilation)]
    for size, k, s, p, d in zip(input.shape[2:], *steps, strict=True):
        span = (k - 1) * d + 1
        count = (size + 2 * p - span + (s - 1) * ceil_mode) // s + 1
        if count < 1:
            raise ValueError("the kernel is larger than the padded input")
        starts = range(-p, min(count * s - p, size), s)
        axes.append([list(range(start, min(start + span, size + p), d)) for start in starts])
    return axes


def adaptive(input: Any, output_size: Any) -> list[Any]:
    counts = [count or size for count, size in zip(per_axis(output_size, 2), input.shape[2:], strict=True)]
    return [
        [list(range(i * size // count, math.ceil((i + 1) * size / count))) for i in range(count)]
        for size, count in zip(input.shape[2:], counts, strict=True)
    ]


def largest(input: Any, windows: list[Any], return_indices: bool) -> Any:
    boxes = gathered(input, windows[0], windows[1], -math.inf)
    best, values = jt.argmax(boxes, 4)
    values = replaced(values, jt.isnan(boxes).int32().sum(4) > 0, math.nan)
    if not return_indices:
        return values
    places = jt.index(input.shape, 2) * input.shape[3] + jt.index(input.shape, 3)
    return values, gathered(places, *windows).gather(4, best.unsqueeze(4)).squeeze(4).int64()


def averaged(
    input: Any, windows: list[Any], count_include_pad: bool = True, divisor: int | None = None
) -> Any:
    heights, widths = (
        [sum(count_include_pad or 0 <= position < size for position in window) for window in axis]
        for axis, size in zip(windows, input.shape[2:], strict=True)
    )
    totals = gathered(input.float64(), *windows).sum(4)
    counts = jt.array([[divisor or height * width for width in widths] for height in heights], "float64")
    return (totals / counts.broadcast(totals, [0, 1])).cast(input.dtype)


def as_image(kernel_size: Any, stride: Any, padding: Any) -> list[tuple[int, ...]]:
    return [
        (1, *per_axis(kernel_size, 1)),
        (1, *per_axis(stride or kernel_size, 1)),
        (0, *per_axis(padding, 1)),
    ]


@rewrite("torch.nn.functional.max_pool2d")
def max_pool2d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    return largest(input, sliding(input, kernel_size, stride, padding, dilation, ceil_mode), return_indices)


@rewrite("torch.nn.functional.max_pool1d")
def max_pool1d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    kernel_size, stride, padding = as_image(kernel_size, stride, padding)
    dilation = (1, *per_axis(dilation, 1))
    output = max_pool2d(input.unsqueeze(2), kernel_size, stride, padding, dilation, ceil_mode, return_indices)
    return tuple(part.squeeze(2) for part in output) if return_indices else output.squeeze(2)


@rewrite("torch.nn.functional.avg_pool2d")
def avg_pool2d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    windows = sliding(input, kernel_size, stride, padding, 1, ceil_mode)
    return averaged(input, windows, count_include_pad, divisor_override)


@rewrite("torch.nn.functional.avg_pool1d")
def avg_pool1d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Any:
    kernel_size, stride, padding = as_image(kernel_size, stride, padding)
    return avg_pool2d(input.unsqueeze(2), kernel_size, stride, padding, ceil_mode, count_include_pad).squeeze(
        2
    )


@rewrite("torch.nn.functional.adaptive_avg_pool2d")
def adaptive_avg_pool2d(input: Any, output_size: Any) -> Any:
    return averaged(input, adaptive(input, output_size))


@rewrite("torch.nn.functional.adaptive_avg_pool1d")
def adaptive_avg_pool1d(input: Any, output_size: Any) -> Any:
    return adaptive_avg_pool2d(input.unsqueeze(2), (1, *per_axis(output_size, 1))).squeeze(2)


@rewrite("torch.nn.functional.adaptive_max_pool2d")
def adaptive_max_pool2d(input: Any, output_size: Any, return_indices: bool = False) -> Any:
    return largest(input, adaptive(input, output_size), return_indices)
