"""Resizing images, and sampling them."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.base import dtype_of
from tensorparity.compat.kernels.paddle.detour import Detour
from tensorparity.compat.kernels.taps import Resizing, taps_of


def _tables(x: Any, axis: Resizing) -> tuple[Any, Any]:
    """The taps as a vector, and the weights as [new pixel, tap, 1]."""
    taps, weights = taps_of(axis, dtype_of(x))
    return paddle.to_tensor(taps.ravel()), paddle.to_tensor(weights[..., None].astype(dtype_of(x)))


def _by_tables(x: Any, axes: tuple[Resizing, ...]) -> Any:
    """Rows move whole, so each axis in turn comes first. The batch and the channels end up last."""
    shape = [*x.shape[:2], *[axis.new_size for axis in axes]]
    for axis in axes[::-1]:
        taps, weights = _tables(x, axis)
        near = x.reshape([-1, axis.size]).t().gather(taps)
        x = near if weights.shape[1] == 1 else (near.reshape([*weights.shape[:2], -1]) * weights).sum(1)
    return x.reshape([-1, shape[0] * shape[1]]).t().reshape(shape)


def _gradient_by_tables(incoming: Any, axes: tuple[Resizing, ...]) -> Any:
    shape = [*incoming.shape[:2], *[axis.size for axis in axes]]
    for axis in axes[::-1]:
        taps, weights = _tables(incoming, axis)
        parts = (incoming.reshape([-1, axis.new_size]).t().unsqueeze(1) * weights).flatten(0, 1)
        incoming = paddle.zeros([axis.size, parts.shape[1]], parts.dtype).index_add(taps, 0, parts)
    return incoming.reshape([-1, shape[0] * shape[1]]).t().reshape(shape)


def _is_native(axis: Resizing) -> bool:
    """The native kernels take the step from the sizes, and make a single pixel of the first."""
    if axis.mode not in ("nearest", "linear") or axis.antialias or axis.new_size == 1 < axis.size:
        return False
    return axis.align_corners or np.float32(axis.step) == np.float32(axis.size / axis.new_size)


def resize(x: Any, axes: tuple[Resizing, ...]) -> Any:
    if x.dtype != paddle.float32 or not all(map(_is_native, axes)):
        return _by_tables(x, axes)
    mode = "nearest" if axes[0].mode == "nearest" else ("linear", "bilinear", "trilinear")[len(axes) - 1]
    if mode == "nearest" and len(axes) == 1:
        return resize(x.unsqueeze(2), (axes[0]._replace(size=1, new_size=1, step=1), *axes)).squeeze(2)
    detour = Detour(lambda incoming: [_gradient_by_tables(incoming, axes)])
    sizes, layout = [axis.new_size for axis in axes], ("NCW", "NCHW", "NCDHW")[len(axes) - 1]
    (entered,) = detour.enter(x)
    return detour.leave(F.interpolate(entered, sizes, None, mode, axes[0].align_corners, data_format=layout))


def pixels_at(x: Any, places: Any) -> Any:
    """From [batch, channel, pixel] and [batch, point]. A place of -1 reads 0."""
    after_a_zero = F.pad(x, [0, 0, 0, 0, 1, 0])
    everywhere = (places + 1).unsqueeze(1).expand([*x.shape[:2], places.shape[1]])
    return after_a_zero.take_along_axis(everywhere, 2, broadcast=False)


def sample_linearly(x: Any, grid: Any, padding_mode: str, align_corners: bool) -> Any:
    def refuse(incoming: Any) -> list[Any]:
        raise RuntimeError("Paddle's grid_sample has no second derivative")

    detour = Detour(refuse)  # the kernel crashes unless the image gets a gradient too
    return detour.leave(F.grid_sample(*detour.enter(x, grid), "bilinear", padding_mode, align_corners))
