"""Copies that repeat, reverse or mask out elements. Sizes and shifts stay out of the kernels' source."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.base import Shape


def tile(x: Any, counts: Shape) -> Any:
    old: list[int] = []
    new: list[int] = []
    for size, count in zip(x.shape, counts, strict=True):
        if count == 1 and old:
            old[-1] *= size
            new[-1] *= size
        else:
            old += [1, size]
            new += [count, size]
    shape = [size * count for size, count in zip(x.shape, counts, strict=True)]
    return x.reshape(old).broadcast(new).reshape(shape)


def flip(x: Any, axes: Shape) -> Any:
    return x.reindex(x.shape, [f"xshape{at}-1-i{at}" if at in axes else f"i{at}" for at in range(x.ndim)])


def _numbers(*values: int) -> Any:
    return jt.array([*values, 0], "int32")  # the value of a single element would name the kernel


def roll(x: Any, moves: dict[int, int]) -> Any:
    sources = [f"i{at}" for at in range(x.ndim)]
    for turn, at in enumerate(moves):
        sources[at] = f"(i{at}<@e0({turn})?i{at}+xshape{at}:(i{at}))-@e0({turn})"  # Jittor misreads ":i0"
    return x.reindex(x.shape, sources, extras=[_numbers(*moves.values())])


def triangle(x: Any, rank: int, diagonal: int, lower: bool) -> Any:
    """An axis after the first `rank` holds complex pairs."""
    shape = tuple(x.shape)
    batch = x.reshape([math.prod(shape[: rank - 2]), *shape[rank - 2 :]])
    outside = f"i2-i1{'>' if lower else '<'}(@e0(0))"  # Jittor misreads it without the brackets
    sources = [f"i{at}" for at in range(batch.ndim)]
    return batch.reindex(batch.shape, sources, 0, [outside], [_numbers(diagonal)]).reshape(x.shape)
