"""Fourier transforms along the second axis of four. `norm` says which direction divides by the length.

Jittor has none on the CPU. These take one pass of Stockham's algorithm for each factor of the length, and
Bluestein's convolution where a factor is large.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tensorparity.compat.kernels.jittor.base import as_pair, custom, from_numpy, is_recording, is_tracked
from tensorparity.compat.kernels.jittor.complex_numbers import part
from tensorparity.compat.kernels.jittor.loops import loop

_LARGEST_RADIX = 61
# From (outer, radix, groups, done, inner, 2) to (outer, groups, radix, done, inner, 2).
_PASS = """
    long long term = i % radix, group = i / radix % groups, outer = i / radix / groups;
    auto turns = x1 + (term * columns + j) * radix * 2;
    auto first = x0 + ((outer * radix * groups + group) * columns + j) * inner * 2;
    auto target = y + ((long long)i * columns + j) * inner * 2;
    for (long long at = 0; at < inner * 2; at += 2) {
        double real = 0, imag = 0;
        for (long long k = 0; k < radix; k++) {
            auto z = first + k * groups * columns * inner * 2 + at;
            real += z[0] * turns[2 * k] - z[1] * turns[2 * k + 1];
            imag += z[0] * turns[2 * k + 1] + z[1] * turns[2 * k];
        }
        target[at] = real, target[at + 1] = imag;
    }
"""
# Each element times its factor, cut or padded with zeros to the length of the result.
_WEIGHTING = """
    auto target = y + ((long long)i * columns + j) * inner * 2;
    for (long long at = 0; at < inner * 2; at += 2) {
        if (j >= length) { target[at] = target[at + 1] = 0; continue; }
        auto z = x0 + (i * length + j) * inner * 2 + at;
        target[at] = z[0] * x1[2 * j] - z[1] * x1[2 * j + 1];
        target[at + 1] = z[0] * x1[2 * j + 1] + z[1] * x1[2 * j];
    }
"""


def transform(z: Any, inverse: bool, norm: str) -> Any:
    power = 0.5 if norm == "ortho" else float(inverse == (norm == "backward"))
    return _differentiable(z, 1 if inverse else -1, z.shape[1] ** -power)


def half_spectrum(x: Any, norm: str) -> Any:
    return _resized(transform(as_pair(x, str(x.dtype)), False, norm), x.shape[1] // 2 + 1)


def real_signal(z: Any, length: int, norm: str) -> Any:
    """From the `length // 2 + 1` frequencies that are not negative. Most stand for their mirror image too."""
    frequencies = np.arange(z.shape[1]).reshape(1, -1, 1, 1)
    weights = from_numpy((1 + (2 * frequencies % length > 0)).astype(str(z.dtype))).stop_grad()
    return part(transform(_resized(z * weights, length), True, norm), 0)


def _resized(z: Any, length: int) -> Any:
    return z.reindex([z.shape[0], length, z.shape[2], 2], ["i0", "i1", "i2", "i3"])


def _differentiable(z: Any, sign: int, scale: float) -> Any:
    result = _computed(z, sign, scale)
    if not (is_tracked(z) and is_recording()):
        return result
    return custom([z], [result], lambda incoming: [_differentiable(incoming[0], -sign, scale)])[0]


def _computed(z: Any, sign: int, scale: float) -> Any:
    length = z.shape[1]
    if (tables := _tables(length, sign, scale)) is None:
        chirp, spectrum = _chirps(length, sign)
        size = len(spectrum)
        product = _weighted(_computed(_weighted(z, chirp, size), -1, 1), spectrum, size)
        return _weighted(_computed(product, 1, scale / size), chirp, length)
    sizes = dict(radix="in1_shape0", groups="in0_shape1 / in1_shape0 / in1_shape1", inner="in0_shape2")
    for table in tables:
        over = ("in0_shape0 * (in0_shape1 / in1_shape1)", "in1_shape1")
        z = loop(_PASS, over, [z, _as_pairs(table)], z.shape, str(z.dtype), **sizes)
    return z


def _weighted(z: Any, factors: Any, length: int) -> Any:
    shape, sizes = [z.shape[0], length, z.shape[2], 2], dict(length="in0_shape1", inner="in0_shape2")
    return loop(
        _WEIGHTING, ("out0_shape0", "out0_shape1"), [z, _as_pairs(factors)], shape, str(z.dtype), **sizes
    )


def _as_pairs(table: Any) -> Any:
    return from_numpy(table[..., None].view("float64"))


def _turns(steps: Any, count: int, sign: int) -> Any:
    """exp(±2πi steps / count), exact at the quarters so that a real term comes out real."""
    turns = np.exp(sign * 2j * np.pi * (steps % count / count))
    return np.where(4 * steps % count == 0, turns.round(), turns)


@functools.lru_cache(32)
def _tables(length: int, sign: int, scale: float) -> list[Any] | None:
    """The factors of each pass, or None if the length has a large prime."""
    radices = []
    for radix in (4, *range(2, _LARGEST_RADIX + 1)):
        while length % radix == 0:
            radices.append(radix)
            length //= radix
    if length > 1:
        return None
    tables, done = [], 1
    for radix in radices or [1]:
        steps = np.arange(radix * done).reshape(radix, done, 1) * np.arange(radix)
        done *= radix
        tables.append(_turns(steps, done, sign))
    return [tables[0] * scale, *tables[1:]]


@functools.lru_cache(8)
def _chirps(length: int, sign: int) -> tuple[Any, Any]:
    """The factors before and after Bluestein's convolution, and the spectrum of its constant filter."""
    chirp = _turns(np.arange(length) ** 2, 2 * length, sign)
    gap = np.zeros((1 << (2 * length - 2).bit_length()) - (2 * length - 1))
    return chirp, np.fft.fft(np.concatenate([chirp, gap, chirp[:0:-1]]).conj())
