"""Sampling images and volumes at the points of a grid."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, from_array
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call, constant
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.functional.arguments import require_floating, require_one_dtype, widened, zeros_from
from tensorparity.compat.kernels.taps import cubic_weight

kernel = kernels("resampling")


def _position(coordinate: Any, size: int, align_corners: bool) -> Any:
    return (coordinate + 1) * ((size - 1) / 2) if align_corners else (coordinate + 1) * (size / 2) - 0.5


def _brought_inside(position: Any, size: int, padding_mode: str, align_corners: bool) -> Any:
    """On the border itself there is no gradient."""
    if padding_mode == "zeros":
        return position
    low, span = (0, size - 1) if align_corners else (-0.5, size)
    if padding_mode == "reflection" and span:
        offset = position - low
        turns = (constant(offset) / (2 * span) + 0.5).floor()
        position = (offset - turns * (2 * span)).abs() + low
    return position.masked_fill(position <= 0, 0).masked_fill(position >= size - 1, size - 1)


def _taps(
    coordinate: Any, size: int, mode: str, padding_mode: str, align_corners: bool
) -> list[tuple[Any, Any]]:
    """Along one axis: each pixel that is near, and its weight."""
    position = _position(coordinate, size, align_corners)
    if mode != "bicubic":
        position = _brought_inside(position, size, padding_mode, align_corners)
    if mode == "nearest":
        return [(constant(position).round(), 1)]
    left = constant(position).floor()
    share = position - left
    if mode == "bilinear":
        return [(left, 1 - share), (left + 1, share)]
    return [
        (
            _brought_inside(left + tap, size, padding_mode, align_corners),
            cubic_weight(distance, -0.75, tap in (0, 1)),
        )
        for tap, distance in enumerate([share + 1, share, 1 - share, 2 - share], -1)
    ]


def _sampled(x: Any, grid: Any, mode: str, padding_mode: str, align_corners: bool) -> Any:
    batch, channels, *sizes = x._shape
    coordinates = reshaped(grid, (batch, math.prod(grid._shape[1:-1]), len(sizes))).unbind(2)[::-1]
    pixels, axes = reshaped(x, (batch, channels, math.prod(sizes))), []
    for at, (coordinate, size) in enumerate(zip(coordinates, sizes, strict=True)):
        taps = []
        for pixel, weight in _taps(coordinate, size, mode, padding_mode, align_corners):
            is_outside = ~((pixel >= 0) & (pixel < size))
            place = cast(pixel.masked_fill(is_outside, 0), dtypes.int64) * math.prod(sizes[at + 1 :])
            taps.append((place, weight, is_outside))
        axes.append(taps)
    terms = []
    for corner in itertools.product(*axes):
        places, weights, outside = zip(*corner, strict=True)
        place = functools.reduce(operator.add, places).masked_fill(
            functools.reduce(operator.or_, outside), -1
        )
        found = call(kernel.pixels_at, pixels, place)
        terms.append(
            found if mode == "nearest" else found * functools.reduce(operator.mul, weights).unsqueeze(1)
        )
    total = functools.reduce(operator.add, terms)
    if mode == "nearest" and grid.requires_grad:
        total = total + zeros_from(total._shape, grid[:0])
    return reshaped(total, (batch, channels, *grid._shape[1:-1]))


def _flat_at_the_border(grid: Any, sizes: tuple[int, ...], padding_mode: str, align_corners: bool) -> Any:
    """Takes the gradient from the points that PyTorch holds to the border."""
    is_held = []
    for coordinate, size in zip(constant(grid).unbind(-1), sizes[::-1], strict=True):
        inside = _brought_inside(
            _position(coordinate, size, align_corners), size, padding_mode, align_corners
        )
        is_held.append((inside == 0) | (inside == size - 1))
    return torch.where(torch.stack(is_held, -1), constant(grid), grid)


@api("nn.functional.grid_sample")
def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    if mode not in ("bilinear", "nearest", "bicubic") or padding_mode not in (
        "zeros",
        "border",
        "reflection",
    ):
        raise ValueError(f"grid_sample has no mode={mode!r} with padding_mode={padding_mode!r}")
    require_floating("grid_sample", input)
    require_one_dtype("grid_sample", input, grid)
    sizes, rank = input._shape[2:], len(input._shape) - 2
    fits = len(grid._shape) == rank + 2 and grid._shape[:1] + grid._shape[-1:] == (*input._shape[:1], rank)
    if rank not in ((2,) if mode == "bicubic" else (2, 3)) or not fits or 0 in sizes:
        raise RuntimeError(f"cannot sample {list(input._shape)} in mode {mode!r} at {list(grid._shape)}")
    shape = (*input._shape[:2], *grid._shape[1:-1])
    if 0 in shape:
        return zeros_from(shape, input, grid)
    x, points, aligned = widened(input), widened(grid), bool(align_corners)
    if mode != "bilinear" or kernel.sample_linearly is None:
        return cast(_sampled(x, points, mode, padding_mode, aligned), input._dtype)
    if padding_mode != "zeros" and points.requires_grad:
        points = _flat_at_the_border(points, sizes, padding_mode, aligned)
    return cast(call(kernel.sample_linearly, x, points, padding_mode, aligned), input._dtype)


@api("nn.functional.affine_grid")
def affine_grid(theta: Tensor, size: Any, align_corners: bool | None = None) -> Tensor:
    size = tuple(map(operator.index, size))
    rank = len(size) - 2
    if rank not in (2, 3):
        raise NotImplementedError(f"affine_grid needs the size of images or volumes, not {list(size)}")
    if not theta._dtype.is_floating_point or theta._shape[1:] != (rank, rank + 1) or min(size) < 1:
        raise ValueError(
            f"{theta._dtype} matrices of shape {list(theta._shape)} do not fit the size {list(size)}"
        )
    if theta._shape[0] != size[0]:
        raise RuntimeError(f"there are {theta._shape[0]} matrices for a batch of {size[0]}")
    centres = [(2 * np.arange(n) + 1 - n) / (max(n - 1, 1) if align_corners else n) for n in size[2:]]
    points = np.stack([*np.meshgrid(*centres, indexing="ij")[::-1], np.ones(size[2:])], -1)
    moved = from_array(points.reshape(-1, rank + 1), theta._dtype) @ theta.transpose(1, 2)
    return reshaped(moved, (size[0], *size[2:], rank))
