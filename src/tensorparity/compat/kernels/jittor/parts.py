"""Slices of a variable, and variables side by side."""

from __future__ import annotations

import itertools
import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.base import Shape, overwritten, reshape


def _slices(x: Any, ranges: tuple[range, ...]) -> tuple[slice, ...]:
    """Each kind of slice is another kernel, so a whole axis has one spelling."""
    return tuple(
        slice(None)
        if len(part) == size
        else slice(part.start, part[-1] + 1, part.step if len(part) > 1 else 1)
        for part, size in zip(ranges, x.shape, strict=False)
    )


def get_slice(x: Any, ranges: tuple[range, ...], shape: Shape) -> Any:
    if 0 in shape:
        return reshape(x, shape)
    slices = _slices(x, ranges)
    return reshape(x if all(part == slice(None) for part in slices) else x.getitem(slices), shape)


def put_slice(x: Any, ranges: tuple[range, ...], value: Any) -> Any:
    slices = _slices(x, ranges)
    if all(part == slice(None) for part in slices):
        return overwritten(x, value)
    return x.copy().setitem(slices, value)  # it may reuse the memory of its input


def _columns(widths: list[int]) -> list[tuple[slice, slice]]:
    return [(slice(None), slice(*ends)) for ends in itertools.pairwise([0, *itertools.accumulate(widths)])]


def split(x: Any, at: int, sizes: Shape, squeezed: bool) -> tuple[Any, ...]:
    """The parts share no step, which a backward pass through one of them would free."""
    before, after = tuple(x.shape)[:at], tuple(x.shape)[at + 1 :]
    matrix = [math.prod(before), -1]
    return tuple(
        reshape(x.reshape(matrix).getitem(columns), before + after if squeezed else (*before, size, *after))
        for size, columns in zip(sizes, _columns([size * math.prod(after) for size in sizes]), strict=True)
    )


def concat(parts: list[Any], at: int, shape: Shape) -> Any:
    """As matrices, so that one kernel serves every rank and axis."""
    rows = math.prod(shape[:at])
    whole = jt.empty([rows, math.prod(shape[at:])], parts[0].dtype)
    for part, columns in zip(parts, _columns([part.numel() // rows for part in parts]), strict=True):
        whole = whole.setitem(columns, part.reshape([rows, -1]))
    return whole.reshape(list(shape))


def computed(x: Any) -> Any:
    x.stop_grad().sync(False, False)
    return x


def own_copy(x: Any) -> Any:
    """In memory that nothing else uses."""
    return computed(x.copy())


def write_slice(x: Any, ranges: tuple[range, ...], value: Any) -> Any:
    """Uses up `x`, which must be an `own_copy`. A pending value would be computed inside it, and stay."""
    return computed(x.setitem(_slices(x, ranges), computed(value.detach())))
