"""Pooling."""

from __future__ import annotations

import math
from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .common import widened
from .options import per_axis, refuse


def sliding(input: Any, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool) -> list[Any]:
    """For each axis, the positions in each window. None starts past the image."""
    axes = []
    steps = [per_axis(value, input.ndim - 2) for value in (kernel, stride or kernel, padding, dilation)]
    for size, k, s, p, d in zip(input.shape[2:], *steps, strict=True):
        span = (k - 1) * d + 1
        count = (size + 2 * p - span + (s - 1) * ceil_mode) // s + 1
        if count < 1:
            raise ValueError("the kernel is larger than the padded input")
        axes.append([range(start, start + span, d) for start in range(-p, min(count * s - p, size), s)])
    return axes


def largest(input: Any, windows: list[Any], return_indices: bool) -> Any:
    """Paddle's own kernels drop NaN, start from a finite number, and have no dilation."""
    places = paddle.zeros([1, 1], "int64")  # [window, element], into the flattened image
    for axis, size in zip(windows, input.shape[2:], strict=True):
        inside = [[position for position in window if 0 <= position < size] for window in axis]
        width = max(map(len, inside))
        table = paddle.to_tensor([window + window[-1:] * (width - len(window)) for window in inside])
        places = (places[:, None, :, None] * size + table[None, :, None, :]).flatten(2).flatten(0, 1)
    pixels = input.reshape([*input.shape[:2], math.prod(input.shape[2:])])
    shape = [*input.shape[:2], *map(len, windows)]
    if not input.size:
        indices = paddle.zeros(shape, "int64")
        return (input.reshape(shape), indices) if return_indices else input.reshape(shape)
    boxes = pixels.detach().index_select(places.flatten(), 2).reshape([*shape[:2], *places.shape])
    best = paddle.where(boxes.isnan().any(3), boxes.isnan().astype("int32").argmax(3), boxes.argmax(3))
    indices = places.flatten().gather((best + paddle.arange(len(places)) * places.shape[1]).flatten())
    values = pixels.take_along_axis(indices.reshape(best.shape), 2, broadcast=False).reshape(shape)
    return (values, indices.reshape(shape)) if return_indices else values


@rewrite("torch.nn.functional.max_pool1d", "torch.nn.functional.max_pool2d")
def max_pool(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    return largest(input, sliding(input, kernel_size, stride, padding, dilation, ceil_mode), return_indices)


@rewrite("torch.nn.functional.adaptive_max_pool2d")
def adaptive_max_pool2d(input: Any, output_size: Any, return_indices: bool = False) -> Any:
    counts = [count or size for count, size in zip(per_axis(output_size, 2), input.shape[2:], strict=True)]
    windows = [
        [range(i * size // count, math.ceil((i + 1) * size / count)) for i in range(count)]
        for size, count in zip(input.shape[2:], counts, strict=True)
    ]
    return largest(input, windows, return_indices)


@rewrite("torch.nn.functional.avg_pool2d")
@widened
def avg_pool2d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    refuse(divisor_override=divisor_override)
    rows, columns = sliding(input, kernel_size, stride, padding, 1, ceil_mode)
    if count_include_pad:  # exclusive=False would count what ceil_mode adds, too
        height, width = per_axis(padding, 2)
        input, padding = F.pad(input, [width, width, height, height]), 0
    return F.avg_pool2d(input, kernel_size, stride, padding, ceil_mode)[:, :, : len(rows), : len(columns)]


@rewrite("torch.nn.functional.avg_pool1d")
def avg_pool1d(
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Any:
    kernel_size, stride = (1, *per_axis(kernel_size, 1)), (1, *per_axis(stride or kernel_size, 1))
    padding = (0, *per_axis(padding, 1))
    return avg_pool2d(input.unsqueeze(2), kernel_size, stride, padding, ceil_mode, count_include_pad).squeeze(
        2
    )
