"""Padding by widths that are not negative."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle import base

Widths = tuple[tuple[int, int], ...]


@base.for_every_dtype
def constant(x: Any, widths: Widths, value: Any) -> Any:
    if x.ndim <= 6 and (x.dtype == paddle.float32 or (x.dtype == paddle.float64 and value == 0)):
        return F.pad(x, [width for pair in widths for width in pair], value=float(value))
    for axis, pair in enumerate(widths):  # the kernel lacks most dtypes, and rounds the value
        shapes = [(*x.shape[:axis], width, *x.shape[axis + 1 :]) for width in pair]
        before, after = (
            [base.full(shape, value, base.dtype_of(x))] if shape[axis] else [] for shape in shapes
        )
        x = paddle.concat([*before, x, *after], axis) if any(pair) else x
    return x if any(map(any, widths)) else x.clone()


def repeating(x: Any, widths: Widths, mode: str) -> Any:
    """`widths` are those of the last one to three axes."""
    rank = len(widths)
    held = x if x.dtype in (paddle.float32, paddle.float64, paddle.int64) else x.astype("float64")
    volumes = held.reshape([1, -1, *[1] * (3 - rank), *x.shape[-rank:]])
    flat = [width for pair in widths[::-1] for width in pair] + [0, 0] * (3 - rank)
    padded = F.pad(volumes, flat, mode, data_format="NCDHW")
    return padded.reshape([*x.shape[:-rank], *padded.shape[-rank:]]).astype(x.dtype)
