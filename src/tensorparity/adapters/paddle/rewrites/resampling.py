"""Padding, resizing and sampling images."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .options import refuse
from .stable import in_float64


@rewrite("torch.nn.functional.pad")
def padded(input: Any, pad: Any, mode: str = "constant", value: float | None = None) -> Any:
    if len(pad) > 2 * input.ndim:
        raise ValueError("there are more pairs of widths than axes")
    x = input if input.dtype in (paddle.float32, paddle.float64, paddle.int64) else input.astype("float64")
    output = paddle.compat.nn.functional.pad(x, [max(width, 0) for width in pad], mode, value or 0)
    if min(pad) < 0:  # a negative width crops
        kept = [slice(max(-pad[i], 0), min(pad[i + 1], 0) or None) for i in range(0, len(pad), 2)]
        output = output[(..., *reversed(kept))]
    return output.astype(input.dtype)


@rewrite("torch.nn.functional.interpolate")
def interpolate(
    input: Any,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Any:
    refuse(recompute_scale_factor=recompute_scale_factor, antialias=antialias)
    sizes = [size] * (input.ndim - 2) if isinstance(size, int) else size
    for axis, count in enumerate(sizes or [], 2):
        if count == 1 and mode.endswith("linear") and not align_corners and input.size:
            middle = paddle.to_tensor([(input.shape[axis] - 1) // 2, input.shape[axis] // 2])
            input = input.index_select(middle, axis).mean(axis, keepdim=True)
    return F.interpolate(input, sizes, scale_factor, mode, bool(align_corners))


@rewrite("torch.nn.functional.grid_sample")
@in_float64
def grid_sample(
    input: Any,
    grid: Any,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Any:
    return F.grid_sample(input, grid, mode, padding_mode, bool(align_corners))


@rewrite("torch.nn.functional.affine_grid")
def affine_grid(theta: Any, size: Any, align_corners: bool | None = None) -> Any:
    return F.affine_grid(theta, list(size), bool(align_corners))
