"""The few views from which all others are made. Each takes arguments that are already checked."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.tensor import (
    Shape,
    Step,
    Tensor,
    base,
    call,
    copy_of,
    is_private,
    native,
    view_of,
    wrap,
)

parts = kernels("parts")


def contiguous_strides(shape: Shape) -> Shape:
    strides, stride = [], 1
    for size in shape[::-1]:
        strides.append(stride)
        stride *= size or 1
    return tuple(strides[::-1])


def strides_of(tensor: Tensor) -> Shape:
    return contiguous_strides(tensor._shape) if tensor._strides is None else tensor._strides


def unless_contiguous(shape: Shape, strides: Shape) -> Shape | None:
    expected = 1
    for size, stride in zip(shape[::-1], strides[::-1], strict=True):
        if size != 1 and stride != expected:
            return None if 0 in shape else strides
        expected *= size
    return None


def strides_after_reshape(tensor: Tensor, shape: Shape) -> Shape | None:
    """None if PyTorch would have to copy."""
    runs: list[list[int]] = []  # the size and stride of each run of axes that lie evenly in memory
    for size, stride in zip(tensor._shape, strides_of(tensor), strict=True):
        if runs and size != 1 and runs[-1][1] == size * stride:
            runs[-1] = [runs[-1][0] * size, stride]
        elif size != 1:
            runs.append([size, stride])
    strides, left, stride = [], 1, 1
    for size in shape[::-1]:
        if left == 1 and size != 1:
            left, stride = runs.pop()
        if left % size:
            return None
        strides.append(stride)
        left, stride = left // size, stride * size
    return tuple(strides[::-1])


def _move(kernel: Callable[..., Any], tensor: Tensor, argument: Shape, last: int, shape: Shape) -> Tensor:
    """`last` is what `argument` says of the axis that holds a complex pair."""
    paired = tensor._dtype.is_paired
    return call(kernel, tensor, (*argument, last) if paired else argument, shape=shape, paired=paired)


def reshaped(tensor: Tensor, shape: Shape) -> Tensor:
    """No view: it shares nothing that can be written to."""
    return _move(base.reshape, tensor, shape, 2, shape)


def permuted(tensor: Tensor, order: Shape) -> Tensor:
    """No view."""
    return _move(base.permute, tensor, order, len(order), tuple([tensor._shape[at] for at in order]))


def expanded(tensor: Tensor, shape: Shape) -> Tensor:
    """No view."""
    return tensor if tensor._shape == shape else _move(base.broadcast_to, tensor, shape, 2, shape)


def reshape(tensor: Tensor, shape: Shape, always_a_view: bool = False) -> Tensor:
    """A view where PyTorch gives one, and else a copy."""
    strides = None
    if tensor._strides is not None:
        if (strides := strides_after_reshape(tensor, shape)) is not None:
            strides = unless_contiguous(shape, strides)
        elif not always_a_view:
            return reshaped(tensor, shape)
    step = Step(lambda whole: reshaped(whole, shape), lambda whole, part: reshaped(part, whole._shape))
    return view_of(tensor, step, strides)


def inverse(order: Shape) -> Shape:
    return tuple(map(order.index, range(len(order))))


def permute(tensor: Tensor, order: Shape) -> Tensor:
    def back(whole: Tensor, part: Tensor) -> Tensor:
        return permuted(part, inverse(order))

    shape, strides = (tuple([sizes[at] for at in order]) for sizes in (tensor._shape, strides_of(tensor)))
    return view_of(
        tensor, Step(lambda whole: permuted(whole, order), back), unless_contiguous(shape, strides)
    )


def _slice_step(tensor: Tensor, ranges: tuple[range, ...], shape: Shape) -> tuple[Step, Shape | None]:
    kept, paired = tuple(map(len, ranges)), tensor._dtype.is_paired

    def read(whole: Tensor) -> Tensor:
        held = (*shape, 2) if paired else shape
        if is_private(whole):
            return wrap(parts.own_copy(parts.get_slice(whole._native, ranges, held)), shape, whole._dtype)
        part: Tensor = call(parts.get_slice, whole, ranges, held, shape=shape, paired=paired)
        return part

    def back(whole: Tensor, part: Tensor) -> Tensor:
        if 0 in shape:
            return joined_to_graph(copy_of(whole), part)
        part = part if shape == kept else reshaped(part, kept)
        new: Tensor = call(parts.put_slice, whole, ranges, part, shape=whole._shape, paired=paired)
        return new

    def into(own: Any, part: Tensor) -> Any:
        return parts.write_slice(own, ranges, native(reshaped(part, kept)))

    strides = tuple([stride * part.step for stride, part in zip(strides_of(tensor), ranges, strict=True)])
    return Step(read, back, None if 0 in shape or kept == tensor._shape else into), _with_other_ones(
        kept, unless_contiguous(kept, strides), shape
    )


def _with_other_ones(old: Shape, strides: Shape | None, new: Shape) -> Shape | None:
    """The strides for a shape that differs only in its axes of size 1."""
    if strides is None or old == new:
        return strides
    left = [stride for size, stride in zip(old, strides, strict=True) if size != 1]
    found, outer = [], 1
    for size in new[::-1]:
        found.append(outer if size == 1 else left.pop())
        outer = found[-1] * size
    return tuple(found[::-1])


def sliced(tensor: Tensor, ranges: tuple[range, ...], shape: Shape | None = None) -> Tensor:
    """One range for each axis, with a positive step. `shape` may drop and add axes of size 1."""
    return view_of(tensor, *_slice_step(tensor, ranges, tuple(map(len, ranges)) if shape is None else shape))


def _along(tensor: Tensor, at: int, part: range, squeezed: bool) -> tuple[tuple[range, ...], Shape]:
    before, after = tensor._shape[:at], tensor._shape[at + 1 :]
    shape = before + after if squeezed else (*before, len(part), *after)
    return (*map(range, before), part, *map(range, after)), shape


def along(tensor: Tensor, at: int, part: range, squeezed: bool = False) -> Tensor:
    return sliced(tensor, *_along(tensor, at, part, squeezed))


def split(tensor: Tensor, at: int, sizes: Sequence[int], squeezed: bool = False) -> tuple[Tensor, ...]:
    """Parts that cover one axis. One kernel makes them all, so that their gradients are joined, not added."""
    bounds = itertools.pairwise([0, *itertools.accumulate(sizes)])
    plans = [_along(tensor, at, range(start, stop), squeezed) for start, stop in bounds]
    native(tensor)
    if tensor._node is None or len(sizes) < 2 or 0 in (*sizes, *tensor._shape) or tensor._dtype.is_paired:
        return tuple([sliced(tensor, *plan) for plan in plans])
    found = call(parts.split, tensor, at, tuple(sizes), squeezed, shape=plans[0][1] if squeezed else None)
    steps = [_slice_step(tensor, *plan) for plan in plans]
    return tuple([view_of(tensor, *step, part) for step, part in zip(steps, found, strict=True)])


def joined_to_graph(fresh: Tensor, unused: Tensor) -> Tensor:
    """`fresh`, with a gradient of 0 for `unused`."""
    native(unused)
    if unused._node is None or not base.is_recording():
        return fresh
    result: Tensor = call(base.depending_on, fresh, unused, shape=fresh._shape, paired=fresh._dtype.is_paired)
    return result


def expand(tensor: Tensor, shape: Shape) -> Tensor:
    extra = len(shape) - len(tensor._shape)
    kept = zip(tensor._shape, shape[extra:], strides_of(tensor), strict=True)
    strides = (0,) * extra + tuple([stride if old == new else 0 for old, new, stride in kept])

    def back(whole: Tensor, part: Tensor) -> Tensor:
        if math.prod(shape) > math.prod(whole._shape):
            raise RuntimeError("several elements of this tensor share one place in memory: clone() it first")
        return whole if 0 in shape else reshaped(part, whole._shape)

    step = Step(lambda whole: _move(base.broadcast_to, whole, shape, 2, shape), back)
    return view_of(tensor, step, unless_contiguous(shape, strides))


def selection(tensor: Tensor, select: Callable[[Tensor], Tensor], shape: Shape, strides: Shape) -> Tensor:
    """Any other view. `select` only picks elements, for any dtype, and gives a new tensor that is no view."""

    def back(whole: Tensor, part: Tensor) -> Tensor:
        size = math.prod(whole._shape)
        places = select(reshaped(call(base.arange, size), whole._shape))
        places, values = (reshaped(value, (math.prod(shape),)) for value in (places, part))
        return reshaped(reshaped(whole, (size,)).index_put((places,), values), whole._shape)

    return view_of(tensor, Step(select, back), unless_contiguous(shape, strides))
