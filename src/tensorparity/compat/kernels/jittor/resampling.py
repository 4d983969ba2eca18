"""Resizing images by tables of taps, and sampling them."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import base
from tensorparity.compat.kernels.taps import Resizing, taps_of


def weighted_along(x: Any, axis: int, taps: Any, weights: Any) -> Any:
    """Sums of the elements at `taps`, which is [place, tap] like `weights`. A tap of -1 reads 0."""
    before, after = tuple(x.shape)[:axis], tuple(x.shape)[axis + 1 :]
    inner = [math.prod(after)] if after else []
    loops = [math.prod(before), *taps.shape, *inner]
    where = ["i0", "@e0(i1,i2)", "i3"][: len(loops) - 1]
    table = jt.array(taps.astype("int32"))
    near = x.reshape([loops[0], x.shape[axis], *inner]).reindex(loops, where, extras=[table])
    shares = base.from_numpy(weights.astype(base.dtype_of(x))).broadcast(loops, [0, 3][: len(loops) - 2])
    return (near * shares).sum(2).reshape([*before, len(taps), *after])


def resize(x: Any, axes: tuple[Resizing, ...]) -> Any:
    tables = [taps_of(axis, base.dtype_of(x)) for axis in axes]
    if axes[0].mode.startswith("nearest"):
        where = ["i0", "i1", *[f"@e{at}(i{at + 2})" for at in range(len(axes))]]
        sources = [base.from_numpy(taps[:, 0].astype("int32")) for taps, _ in tables]
        return x.reindex([x.shape[0], x.shape[1], *[axis.new_size for axis in axes]], where, extras=sources)
    for at in reversed(range(len(axes))):
        x = weighted_along(x, at + 2, *tables[at])
    return x


def pixels_at(x: Any, places: Any) -> Any:
    """From [batch, channel, pixel] and [batch, point]. A place of -1 reads 0."""
    return x.reindex([x.shape[0], x.shape[1], places.shape[1]], ["i0", "i1", "@e0(i0,i2)"], extras=[places])


sample_linearly = None  # Jittor has no fused kernel for it
