"""Padding, resizing and sampling images."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .options import per_axis, refuse
from .pooling import gathered
from .stable import replaced


@rewrite("torch.nn.functional.pad")
def padded(input: Any, pad: Any, mode: str = "constant", value: float | None = None) -> Any:
    if mode == "reflect" and any(width >= input.shape[-1 - i // 2] for i, width in enumerate(pad)):
        raise ValueError("a reflection must be narrower than its axis")
    for i, width in enumerate(pad):
        if width < 0:
            kept = slice(None, width) if i % 2 else slice(-width, None)
            input = input[(slice(None),) * (input.ndim - 1 - i // 2) + (kept,)]
    return jt.nn.pad(input, [max(width, 0) for width in pad], mode, value or 0)


def taps(source: float, mode: str) -> dict[int, float]:
    """The weight of each pixel near a position."""
    left = math.floor(source)
    if mode == "nearest":
        return {left: 1.0}
    if mode in ("linear", "bilinear"):
        return {left: left + 1 - source, left + 1: source - left}
    if mode != "bicubic":
        raise NotImplementedError(f"mode={mode!r}")
    distances = {pixel: abs(pixel - source) for pixel in range(left - 1, left + 3)}
    return {
        pixel: (1.25 * d - 2.25) * d * d + 1 if d < 1 else -0.75 * (d - 1) * (d - 2) ** 2
        for pixel, d in distances.items()
    }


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
    image = input.unsqueeze(2) if input.ndim == 3 else input
    wanted = per_axis(size or scale_factor, input.ndim - 2)
    pixels, weights = [], []
    for old, new in zip(image.shape[2:], [1, *wanted][-2:], strict=True):
        count, step = (new, old / new) if size else (int(old * new), 1 / new)
        if align_corners:
            sources = [i * (old - 1) / max(count - 1, 1) for i in range(count)]
        else:
            sources = [i * step if mode == "nearest" else (i + 0.5) * step - 0.5 for i in range(count)]
        near = [taps(source, mode) for source in sources]
        pixels.append([[min(max(pixel, 0), old - 1) for pixel in row] for row in near])
        weights.append([list(row.values()) for row in near])
    boxes = gathered(image.float64(), pixels[0], pixels[1])
    table = [[[a * b for a in down for b in across] for across in weights[1]] for down in weights[0]]
    output = (boxes * jt.array(table, "float64").broadcast(boxes, [0, 1])).sum(4).cast(input.dtype)
    return output.squeeze(2) if input.ndim == 3 else output


def pixel_position(coordinate: Any, size: int, padding_mode: str, align_corners: bool) -> Any:
    share = (coordinate + 1) / 2
    if padding_mode == "reflection":
        share = share.abs()
        share = share - (share / 2).floor().detach() * 2
        share = jt.ternary(share < 1, share, 2 - share)
    position = share * (size - 1) if align_corners else share * size - 0.5
    if padding_mode == "zeros":
        return position
    return replaced(replaced(position, position <= 0, 0), position >= size - 1, size - 1)


@rewrite("torch.nn.functional.grid_sample")
def grid_sample(
    input: Any,
    grid: Any,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Any:
    if mode not in ("bilinear", "nearest") or input.ndim != 4:
        raise NotImplementedError("only images, and the modes 'bilinear' and 'nearest'")
    shape = [*input.shape[:2], *grid.shape[1:3]]
    x, y = (
        pixel_position(grid[..., axis], input.shape[3 - axis], padding_mode, bool(align_corners))
        for axis in (0, 1)
    )

    def pixel(row: Any, column: Any) -> Any:
        return input.reindex(shape, ["i0", "i1", "@e0(i0,i2,i3)", "@e1(i0,i2,i3)"], extras=[row, column])

    if mode == "nearest":  # halves go to the even pixel
        x, y = ((v / 2 - 0.25).ceil_int() + (v / 2 + 0.25).floor_int() for v in (x, y))
        return pixel(y, x)
    left, top = x.floor_int(), y.floor_int()
    across, down = (x - left).broadcast(shape, [1]), (y - top).broadcast(shape, [1])
    upper = pixel(top, left) * (1 - across) + pixel(top, left + 1) * across
    lower = pixel(top + 1, left) * (1 - across) + pixel(top + 1, left + 1) * across
    return upper * (1 - down) + lower * down


@rewrite("torch.nn.functional.affine_grid")
def affine_grid(theta: Any, size: Any, align_corners: bool | None = None) -> Any:
    batch, _, height, width = size
    rows, columns = (
        [(2 * i + 1 - n) / (max(n - 1, 1) if align_corners else n) for i in range(n)] for n in (height, width)
    )
    points = jt.array([[x, y, 1] for y in rows for x in columns], theta.dtype)
    return jt.nn.bmm_transpose(points.broadcast([batch, *points.shape]), theta).reshape(
        batch, height, width, 2
    )


@rewrite("torch.nn.functional.pixel_shuffle")
def pixel_shuffle(input: Any, upscale_factor: int) -> Any:
    return jt.nn.PixelShuffle(upscale_factor)(input)


@rewrite("torch.nn.functional.pixel_unshuffle")
def pixel_unshuffle(input: Any, downscale_factor: int) -> Any:
    (batch, channels, height, width), r = input.shape, downscale_factor
    if height % r or width % r:
        raise ValueError("the factor must divide the height and the width")
    where = ["i0", f"i1/{r * r}", f"i2*{r}+i1/{r}%{r}", f"i3*{r}+i1%{r}"]
    return input.reindex([batch, channels * r * r, height // r, width // r], where)
