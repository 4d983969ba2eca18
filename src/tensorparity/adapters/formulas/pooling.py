"""Models of a pool that counts or divides in another way. They take `argument` as formulas have it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def windows(argument: Callable[..., Any]) -> list[tuple[int, int, int, int]]:
    """For each pooled axis: its size, the kernel, the stride and the padding."""
    kernel = argument("kernel_size", 1)
    stride, padding = argument("stride", 2) or kernel, argument("padding", 3, 0)
    columns = np.broadcast_arrays(argument("input", 0).shape[2:], kernel, stride, padding)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def shape_by_ceiling(argument: Callable[..., Any]) -> tuple[int, ...]:
    """With the windows that would start past the input."""
    counts = [
        -((kernel - size - 2 * padding) // stride) + 1 for size, kernel, stride, padding in windows(argument)
    ]
    return (*argument("input", 0).shape[:2], *counts)


def averaged(argument: Callable[..., Any], counts: Any, cot: Any, whole_kernel: bool) -> Any:
    """The mean of `counts` windows, or with `cot` its gradient."""
    values = argument("input", 0) if cot is None else cot
    for axis, (size, kernel, stride, padding) in enumerate(windows(argument), 2):
        offsets = np.arange(size) - (np.arange(counts[axis])[:, None] * stride - padding)
        inside = (offsets >= 0) & (offsets < kernel)
        shares = inside / (kernel if whole_kernel else inside.sum(1, keepdims=True))
        shares = shares if cot is None else shares.T
        terms = np.moveaxis(values, axis, -1)[..., None, :] * shares
        values = np.moveaxis(np.where(shares != 0, terms, 0).sum(-1), -1, axis)
    return values


def pooled_means(
    call: Any, rank: int, ceil_mode: bool, divisor: str | float, keeps_every_window: bool = True
) -> Any:
    """`divisor` is a number, or what is counted: the `image`, that with its `padding`, or the `kernel`."""
    values, kernel, padding = call.x, call.kernel_size, getattr(call, "padding", 0)
    columns = np.broadcast_arrays(values.shape[-rank:], kernel, call.stride or kernel, padding)
    for axis, (size, width, stride, pad) in enumerate(zip(*columns, strict=True), -rank):
        span = size + 2 * pad - width
        starts = np.arange((-(-span // stride) if ceil_mode else span // stride) + 1)[:, None] * stride - pad
        starts = starts if keeps_every_window else starts[starts[:, 0] < size]
        inside = (np.arange(size) >= starts) & (np.arange(size) < starts + width)
        counts = {
            "image": inside.sum(1, keepdims=True),
            "padding": np.minimum(width, size + pad - starts),
            "kernel": width,
        }.get(str(divisor), 1)
        values = np.moveaxis(np.moveaxis(values, axis, -1) @ (inside / counts).T, -1, axis)
    return values if isinstance(divisor, str) else values / divisor


def rank_of(api: str) -> int:
    return int(api[-2])
