"""Pools over two or three spatial axes."""

from __future__ import annotations

import functools
import math
from typing import Any

import jittor as jt
import numpy as np

from tensorparity.compat.kernels.jittor import base
from tensorparity.compat.kernels.jittor.convolution import names, pixels
from tensorparity.compat.kernels.jittor.resampling import weighted_along
from tensorparity.compat.kernels.windows import Shape, Spans, Windows, adaptive_spans, spans_inside

# in0 is [plane, depth, height, width], and in1 to in3 hold the start, stop and step of each window.
# Numbers are compared as integers, since -Ofast assumes that none is NaN. NaN ranks highest, and -0 as 0.
_FIRST_MAXIMUM = """
    {bits} best = 0;
    int place = -1;
    for (int z = @in1(a, 0); z < @in1(a, 1); z += @in1(a, 2))
    for (int y = @in2(b, 0); y < @in2(b, 1); y += @in2(b, 2))
    for (int x = @in3(c, 0); x < @in3(c, 1); x += @in3(c, 2)) {{
        int at = (z * in0_shape2 + y) * in0_shape3 + x;
        {bits} raw = ((const {bits}*)in0_p)[(long long)plane * in0_stride0 + at], size = raw & {mask};
        {bits} rank = raw < 0 && size <= {infinity} ? -size : size;
        bool wins = place < 0 || rank > best;
        place = wins ? at : place;
        best = wins ? rank : best;
    }}
    @out(plane, a, b, c) = place;
"""
_ON_CPU = """
    for (int plane = 0; plane < out_shape0; plane++)
    for (int a = 0; a < out_shape1; a++)
    for (int b = 0; b < out_shape2; b++)
    for (int c = 0; c < out_shape3; c++) {{ {body} }}
"""
_ON_CUDA = """
    __global__ static void first_maxima(@ARGS_DEF) {{
        @PRECALC
        for (int plane = blockIdx.x; plane < out_shape0; plane += gridDim.x)
        for (int n = threadIdx.x; n < out_stride0; n += blockDim.x) {{
            int a = n / out_stride1, b = n / out_stride2 % out_shape2, c = n % out_shape3;
            {body}
        }}
    }}
    first_maxima<<<std::min(out_shape0, 65535), 256>>>(@ARGS);
"""
_BODIES = {
    "float32": _FIRST_MAXIMUM.format(bits="int", mask="0x7fffffff", infinity="0x7f800000"),
    "float64": _FIRST_MAXIMUM.format(
        bits="long long", mask="0x7fffffffffffffffLL", infinity="0x7ff0000000000000LL"
    ),
}


@functools.lru_cache(256)
def _bounds(spans: tuple[range, ...]) -> Any:
    return np.array([[span.start, span.stop, span.step] for span in spans], "int32")


def _maxima(x: Any, spans: Spans) -> tuple[Any, Any]:
    """One kernel finds the places for every layout. Reading them is an operation with all derivatives."""
    planes, shape = x.shape[0] * x.shape[1], [x.shape[0], x.shape[1], *map(len, spans)]
    spans = ((range(1),), *spans)[-3:]
    volumes = base.detached(x).reshape([planes, *[1, *list(x.shape)[2:]][-3:]])
    body = _BODIES[base.dtype_of(x)]
    places = jt.code(
        [planes, *map(len, spans)],
        "int32",
        [volumes, *[jt.array(_bounds(axis)) for axis in spans]],
        cpu_src=_ON_CPU.format(body=body),
        cuda_src=_ON_CUDA.format(body=body),
    ).reshape([planes, -1])
    values = x.reshape([planes, -1]).reindex(places.shape, ["i0", "@e0(i0,i1)"], extras=[places])
    return values.reshape(shape), places.reshape(shape)


def max_pool(x: Any, windows: Windows) -> tuple[Any, Any]:
    return _maxima(x, spans_inside(windows))


def adaptive_max_pool(x: Any, counts: Shape) -> tuple[Any, Any]:
    return _maxima(x, adaptive_spans(tuple(x.shape)[2:], counts))


def _divided(x: Any, count: int) -> Any:
    return x * base.full(tuple(x.shape), 1 / count, base.dtype_of(x))


def box_means(x: Any, windows: Windows) -> Any:
    """Each window's sum over the whole kernel's volume."""
    loops = [x.shape[0], x.shape[1], *windows.counts, *windows.kernel]
    boxes = x.reindex(loops, [*names(0, 2), *pixels(windows, 2, x.ndim)])
    return _divided(boxes.sum(list(range(x.ndim, len(loops)))), math.prod(windows.kernel))


def adaptive_means(x: Any, counts: Shape) -> Any:
    sizes = tuple(x.shape)[2:]
    if max(counts) == 1:
        return _divided(x.sum(list(range(2, x.ndim)), keepdims=True), math.prod(sizes))
    if sizes == counts:
        return x.clone()
    for axis, spans in enumerate(adaptive_spans(sizes, counts), 2):
        if len(spans) != x.shape[axis]:
            width = max(map(len, spans))
            taps = np.array([[*span, *[-1] * (width - len(span))] for span in spans])
            x = weighted_along(x, axis, taps, np.array([[1 / len(span)] * width for span in spans]))
    return x
