"""Sums and extremes. Functions that take `runs` work along the middle axis of three."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape
from tensorparity.compat.kernels.paddle.comparison import eq
from tensorparity.compat.kernels.paddle.slopes import is_recorded, lowest, with_rule

_BLOCK = 128  # on the CPU Paddle adds in sequence, or in 8 of them for a whole tensor


def total(x: Any, axes: Shape, shape: Shape, divisor: float | None) -> Any:
    sizes = x.shape
    count = math.prod([sizes[at] for at in axes])
    is_exact = count <= (8 * _BLOCK if len(axes) == len(sizes) else _BLOCK) or x.dtype == paddle.int64
    if is_exact or not x.place.is_cpu_place():
        result = x.sum(axes, keepdim=len(shape) == len(sizes))
    else:
        result = _in_blocks(x, axes).reshape(shape)
    return result if divisor is None else result / paddle.full([], divisor, x.dtype)


def _in_blocks(x: Any, axes: Shape) -> Any:
    sizes = list(x.shape)
    for is_summed, group in itertools.groupby(reversed(range(len(sizes))), axes.__contains__):
        if is_summed:
            run = list(group)
            start, stop = run[-1], run[0] + 1
            x = _run_total(x.reshape([math.prod(sizes[:start]), math.prod(sizes[start:stop]), -1]))
            sizes[start:stop] = [1] * len(run)
    return x


def _run_total(runs: Any) -> Any:
    outer, length, inner = runs.shape
    if length <= _BLOCK:
        return runs.sum(1)
    block = _block_for(length)
    if spare := length % block:
        head, tail = paddle.split(runs, [length - spare, spare], 1)
        return _run_total(head) + tail.sum(1)
    if inner == 1 and runs.is_floating_point():  # several times faster than a sum of rows
        totals = paddle.matmul(runs.reshape([-1, block]), paddle.ones([block], runs.dtype))
    else:
        totals = runs.reshape([-1, block, inner]).sum(1)
    return _run_total(totals.reshape([outer, -1, inner]))


@functools.lru_cache(256)
def _block_for(length: int) -> int:
    """One that divides the length spares a copy."""
    return next((size for size in range(_BLOCK, 3, -1) if length % size == 0), _BLOCK)


def root(x: Any) -> Any:
    """Of a sum of squares. At 0 the gradient is finite, so that of the terms is 0."""
    if x.ndim and x.dtype == paddle.float32:  # in a vector loop the root is an estimate, which is NaN for inf
        return root(x.astype("float64")).astype("float32")
    if x.stop_gradient:
        return x.sqrt()
    zero = (x <= paddle.zeros([], x.dtype)).astype(x.dtype)
    return (x + zero).sqrt() - zero


def square(x: Any) -> Any:
    return x.square()


def from_first(x: Any, axes: Shape) -> Any:
    """Less its first element along `axes`, which counts as a constant."""
    return x - paddle.slice(x.detach(), axes, [0] * len(axes), [1] * len(axes)).contiguous()


def truth(x: Any, axes: Shape, shape: Shape, of_all: bool) -> Any:
    return (paddle.all if of_all else paddle.any)(x, axes).reshape(shape)


def extreme(x: Any, axes: Shape, shape: Shape, largest: bool) -> Any:
    """Ties share the gradient. Paddle's own has no second derivative."""
    values = x.detach()
    peak = (paddle.amax if largest else paddle.amin)(values, axes, keepdim=True)

    def shared(gradient: Any) -> Any:
        ties = eq(values, peak).astype(values.dtype)
        return ties * (gradient.reshape(peak.shape) / total(ties, axes, tuple(peak.shape), None))

    return with_rule(x, peak.reshape(shape), shared)


def extreme_index(runs: Any, largest: bool) -> Any:
    """Of the first extreme, or of the first NaN, which Paddle's own passes over."""
    runs = runs.detach()
    index = (paddle.argmax if largest else paddle.argmin)(runs, 1, keepdim=True)
    if not (runs.is_floating_point() and math.isnan(lowest(runs, elsewhere=math.nan))):
        return index
    first_nan = runs.isnan().astype("uint8").argmax(1, keepdim=True)
    return paddle.where(take(runs, first_nan).isnan(), first_nan, index)


def take(runs: Any, index: Any) -> Any:
    return paddle.take_along_axis(runs, index, 1, broadcast=False)


def running_total(runs: Any) -> Any:
    if is_recorded(runs):  # Paddle's own has no second derivative
        return with_rule(runs, running_total(runs.detach()), lambda g: running_total(g.flip(1)).flip(1))
    if runs.dtype == paddle.float32 and runs.shape[1] > 32:  # as PyTorch does: else the total drifts
        return runs.astype("float64").cumsum(1).astype("float32")
    return runs.cumsum(1)
