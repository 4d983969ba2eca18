"""Which pixels a sliding or adaptive window covers. It depends on shapes alone."""

from __future__ import annotations

import functools
from typing import NamedTuple

Shape = tuple[int, ...]
Spans = tuple[tuple[range, ...], ...]  # for each axis, the positions in each window


class Windows(NamedTuple):
    """Each field has one number for each spatial axis."""

    sizes: Shape
    kernel: Shape
    stride: Shape
    padding: Shape
    dilation: Shape
    counts: Shape

    def overhang(self) -> Shape:
        """How far the last window reaches past the padding. It is negative if it stops short."""
        return tuple(
            (c - 1) * s + (k - 1) * d + 1 - n - 2 * p for n, k, s, p, d, c in zip(*self, strict=True)
        )


@functools.lru_cache(256)
def sliding(
    sizes: Shape, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, ceil_mode: bool = False
) -> Windows:
    if min(*kernel, *stride, *dilation) < 1 or min(padding) < 0:
        raise RuntimeError(
            "the kernel's size, stride and dilation must be positive, and padding not negative"
        )
    counts = []
    for n, k, s, p, d in zip(sizes, kernel, stride, padding, dilation, strict=True):
        count = (n + 2 * p - (k - 1) * d - 1 + (s - 1) * ceil_mode) // s + 1
        counts.append(count - (ceil_mode and (count - 1) * s >= n + p))
    if min(counts) < 1:
        raise RuntimeError(f"a kernel of size {list(kernel)} does not fit the padded input of {list(sizes)}")
    return Windows(sizes, kernel, stride, padding, dilation, tuple(counts))


@functools.lru_cache(256)
def spans_inside(windows: Windows) -> Spans:
    return tuple(
        tuple(
            range(start if start >= 0 else start % d, min(start + (k - 1) * d + 1, n), d)
            for start in range(-p, c * s - p, s)
        )
        for n, k, s, p, d, c in zip(*windows, strict=True)
    )


@functools.lru_cache(256)
def adaptive_spans(sizes: Shape, counts: Shape) -> Spans:
    return tuple(
        tuple(range(at * size // count, -(-(at + 1) * size // count)) for at in range(count))
        for size, count in zip(sizes, counts, strict=True)
    )
