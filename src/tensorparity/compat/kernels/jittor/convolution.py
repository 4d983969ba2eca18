"""Linear maps, convolutions and patches. Images have two or three spatial axes.

The products are laid out as in Jittor's own layers: its tuners hand only those to MKL and cuDNN.
"""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.windows import Windows


def linear(x: Any, weight: Any, bias: Any) -> Any:
    return jt.nn.linear(x, weight, bias)


def names(first: int, count: int) -> list[str]:
    return [f"i{at}" for at in range(first, first + count)]


def pixels(windows: Windows, first_place: int, first_tap: int) -> list[str]:
    """The pixel under a tap of a window, from the loop axes at which the places and the taps begin."""
    steps = zip(windows.stride, windows.padding, windows.dilation, strict=True)
    return [f"i{first_place + at}*{s}-{p}+i{first_tap + at}*{d}" for at, (s, p, d) in enumerate(steps)]


def _with_bias(y: Any, bias: Any) -> Any:
    return y if bias is None else y + bias.broadcast(y.shape, [0, *range(2, y.ndim)])


def conv(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    rank, batch, outputs, inputs = x.ndim - 2, x.shape[0], weight.shape[0], weight.shape[1]
    if groups == 1:
        loops = [batch, outputs, inputs, *windows.counts, *windows.kernel]
        image = x.reindex(loops, ["i0", "i2", *pixels(windows, 3, 3 + rank)])
        products = image * weight.broadcast(loops, [0, *range(3, 3 + rank)])
        return _with_bias(products.sum([2, *range(3 + rank, len(loops))]), bias)
    loops = [batch, groups, outputs // groups, inputs, *windows.counts, *windows.kernel]
    channel = f"i1*{outputs // groups}+i2"
    image = x.reindex(loops, ["i0", f"i1*{inputs}+i3", *pixels(windows, 4, 4 + rank)])
    image.compile_options = {"G": groups}
    products = image * weight.reindex(loops, [channel, "i3", *names(4 + rank, rank)])
    shape = [batch, outputs, *windows.counts]
    return _with_bias(products.reindex_reduce("add", shape, ["i0", channel, *names(4, rank)]), bias)


def conv_transpose(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    rank, batch, inputs, outputs = x.ndim - 2, x.shape[0], weight.shape[0] // groups, weight.shape[1]
    if groups == 1:
        loops = [batch, inputs, outputs, *windows.counts, *windows.kernel]
        image = x.broadcast(loops, [2, *range(3 + rank, len(loops))])
        products = weight.broadcast(loops, [0, *range(3, 3 + rank)]) * image
        where = ["i0", "i2", *pixels(windows, 3, 3 + rank)]
    else:
        loops = [batch, groups, inputs, outputs, *windows.counts, *windows.kernel]
        channel = f"i1*{inputs}+i2"
        image = x.reindex(loops, ["i0", channel, *names(4, rank)])
        image.compile_options = {"G": groups}
        products = weight.reindex(loops, [channel, "i3", *names(4 + rank, rank)]) * image
        where = ["i0", f"i1*{outputs}+i3", *pixels(windows, 4, 4 + rank)]
    return _with_bias(products.reindex_reduce("add", [batch, outputs * groups, *windows.sizes], where), bias)


def unfold(x: Any, windows: Windows) -> Any:
    loops = [x.shape[0], x.shape[1], *windows.kernel, *windows.counts]
    patches = x.reindex(loops, ["i0", "i1", *pixels(windows, 4, 2)])
    return patches.reshape([x.shape[0], -1, math.prod(windows.counts)])


def fold(x: Any, windows: Windows) -> Any:
    patches = x.reshape([x.shape[0], -1, *windows.kernel, *windows.counts])
    shape = [x.shape[0], patches.shape[1], *windows.sizes]
    return patches.reindex_reduce("add", shape, ["i0", "i1", *pixels(windows, 4, 2)])
