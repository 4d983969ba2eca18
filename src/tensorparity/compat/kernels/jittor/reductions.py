"""Sums and extremes. Functions that take `runs` work along the middle axis of three."""

from __future__ import annotations

import itertools
import math
from typing import Any

from tensorparity.compat.kernels.jittor.base import Shape, custom, full, is_recording, is_tracked, reshape
from tensorparity.compat.kernels.jittor.loops import loop

_OUTER_AND_INNER = ("in0_shape0", "in0_shape2")


def total(x: Any, axes: Shape, shape: Shape, divisor: float | None) -> Any:
    """Jittor adds in sequence. The cast fuses into the sum, so only the accumulator is float64."""
    result = (x.float64() if x.dtype == "float32" else x).sum(list(axes))
    if divisor is not None:
        result = result / full((), divisor, "float64")
    result = result if result.dtype == x.dtype else result.cast(x.dtype)
    return result if tuple(result.shape) == (shape or (1,)) else reshape(result, shape)


def root(x: Any) -> Any:
    """Of a sum of squares. At 0 the gradient is finite, so that of the terms is 0."""
    wide = x.float64()  # in float32 the root is an estimate, which is NaN for inf
    zero = (wide <= 0).float64().stop_grad()
    return ((wide + zero).sqrt() - zero).cast(x.dtype)


def square(x: Any) -> Any:
    """In float64, which is free where it fuses into a sum."""
    wide = x.float64()
    return wide * wide


def from_first(x: Any, axes: Shape) -> Any:
    """Less its first element along `axes`, which counts as a constant."""
    return x - x.reindex(x.shape, ["0" if at in axes else f"i{at}" for at in range(x.ndim)]).stop_grad()


def truth(x: Any, axes: Shape, shape: Shape, of_all: bool) -> Any:
    return reshape((x.all_ if of_all else x.any_)(list(axes)).bool(), shape)


def extreme(x: Any, axes: Shape, shape: Shape, largest: bool) -> Any:
    """Ties share the gradient. Jittor's own gives each the whole, and loses NaN and infinities."""
    sizes, peak = list(x.shape), x
    for is_reduced, group in itertools.groupby(reversed(range(x.ndim)), axes.__contains__):
        if is_reduced:
            run = list(group)
            start, stop = run[-1], run[0] + 1
            runs = peak.reshape([math.prod(sizes[:start]), math.prod(sizes[start:stop]), -1])
            peak = _first_extreme(runs, largest, "best", str(x.dtype))
            sizes[start:stop] = [1] * len(run)
    peak = peak.reshape(sizes).stop_grad()

    def shared(incoming: list[Any]) -> list[Any]:
        ties = (x == peak).cast(x.dtype).stop_grad()
        count = ties.float64().sum(list(axes), keepdims=True)
        return [ties * (incoming[0].reshape(sizes).float64() / count).cast(x.dtype)]

    result = reshape(peak, shape)
    return custom([x], [result], shared)[0] if is_tracked(x) and is_recording() else result


def extreme_index(runs: Any, largest: bool) -> Any:
    """Of the first extreme, or of the first NaN."""
    return _first_extreme(runs, largest, "found", "int64")


def _first_extreme(runs: Any, largest: bool, wanted: str, dtype: str) -> Any:
    body = f"""
        auto run = x0 + i * length * columns + j;
        auto best = run[0];
        long long found = 0;
        for (long long at = 0; at < length; at++) {{
            auto value = run[at * columns];
            if (is_nan(value)) {{ best = value; found = at; break; }}
            if (value {">" if largest else "<"} best) {{ best = value; found = at; }}
        }}
        y[(long long)i * columns + j] = {wanted};
        (void)found;
    """
    return loop(body, _OUTER_AND_INNER, [runs], [runs.shape[0], 1, runs.shape[2]], dtype, length="in0_shape1")


def take(runs: Any, index: Any) -> Any:
    return runs.reindex(index.shape, ["i0", "@e0(i0,i1,i2)", "i2"], extras=[index])


def running_total(runs: Any, backwards: bool = False) -> Any:
    """Jittor's own runs in NumPy, drifts, and has no second derivative."""
    body = f"""
        {"double" if runs.dtype.is_float() else "unsigned long long"} sum = 0;
        for (long long step = 0; step < length; step++) {{
            auto at = (i * length + {"length - 1 - step" if backwards else "step"}) * columns + j;
            y[at] = sum += x0[at];
        }}
    """
    result = loop(body, _OUTER_AND_INNER, [runs], runs.shape, str(runs.dtype), length="in0_shape1")
    if not (is_tracked(runs) and is_recording()):
        return result
    return custom([runs], [result], lambda incoming: [running_total(incoming[0], not backwards)])[0]
