"""Resizing signals, images and volumes."""

from __future__ import annotations

import math
import operator
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.functional.arguments import require_floating, widened, zeros_from
from tensorparity.compat.kernels.taps import Resizing

kernel = kernels("resampling")
_SMOOTH_MODES = {
    "linear": (1, "linear"),
    "bilinear": (2, "linear"),
    "trilinear": (3, "linear"),
    "bicubic": (2, "cubic"),
}


def _for_each_axis(name: str, value: Any, rank: int) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple) else [value] * rank
    if len(values) != rank:
        raise ValueError(f"the input has {rank} spatial dimensions, but {name} is {value}")
    return values


def _step(size: int, new_size: int, factor: float | None, align_corners: bool) -> float:
    if align_corners:
        return (size - 1) / (new_size - 1) if new_size > 1 else 0.0
    return size / new_size if factor is None else 1 / factor


@api("nn.functional.interpolate")
def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    sizes, rank = input._shape[2:], len(input._shape) - 2
    if mode == "lanczos":
        raise not_supported("interpolate(mode='lanczos')")
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"align_corners has no meaning for mode={mode!r}")
    if (size is None) == (scale_factor is None):
        raise ValueError("interpolate needs exactly one of size and scale_factor")
    if size is not None and recompute_scale_factor:
        raise ValueError("recompute_scale_factor has no meaning beside a size")
    factors: list[Any] = [None] * rank
    if size is None:
        given = list(map(float, _for_each_axis("scale_factor", scale_factor, rank)))
        new_sizes = [math.floor(old * factor) for old, factor in zip(sizes, given, strict=True)]
        factors = factors if recompute_scale_factor else given
    else:
        new_sizes = list(map(operator.index, _for_each_axis("size", size, rank)))
    if antialias and (rank != 2 or mode not in ("bilinear", "bicubic")):
        raise ValueError("antialias needs a batch of images, and the mode 'bilinear' or 'bicubic'")
    needed, kind = (
        (rank, mode) if mode in ("nearest", "nearest-exact", "area") else _SMOOTH_MODES.get(mode, (0, ""))
    )
    if needed != rank or not 1 <= rank <= 3:
        raise NotImplementedError(f"interpolate has no mode {mode!r} for {rank + 2} dimensions")
    if mode == "area":
        means: Tensor = getattr(torch.nn.functional, f"adaptive_avg_pool{rank}d")(input, new_sizes)
        return means
    if min(*input._shape[1:], *new_sizes) < 1:
        raise RuntimeError(f"interpolate cannot resize the shape {list(input._shape)} to {new_sizes}")
    if input._dtype is dtypes.uint8 and mode in _SMOOTH_MODES:
        raise not_supported(f"interpolate(mode={mode!r}) on uint8", "convert the images to float")
    x = cast(input, dtypes.float32) if input._dtype is dtypes.uint8 else widened(input)
    require_floating("interpolate", x)
    if not input._shape[0]:
        return zeros_from((*input._shape[:2], *new_sizes), input)
    aligned = bool(align_corners)
    axes = tuple(
        Resizing(old, new, _step(old, new, factor, aligned), kind, aligned, antialias)
        for old, new, factor in zip(sizes, new_sizes, factors, strict=True)
    )
    return cast(call(kernel.resize, x, axes), input._dtype)


@api("nn.functional.upsample")
def upsample(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    return interpolate(input, size, scale_factor, mode, align_corners)


@api("nn.functional.upsample_nearest")
def upsample_nearest(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return interpolate(input, size, scale_factor)


@api("nn.functional.upsample_bilinear")
def upsample_bilinear(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return interpolate(input, size, scale_factor, "bilinear", True)
