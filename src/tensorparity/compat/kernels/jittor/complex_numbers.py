"""Between complex tensors and their parts. A last axis of 2 holds those, and all of these operators fuse."""

from __future__ import annotations

from typing import Any

import jittor as jt


def part(z: Any, which: int) -> Any:
    return z.reindex(list(z.shape)[:-1] or [1], [*(f"i{at}" for at in range(z.ndim - 1)), str(which)])


def joined(real: Any, imag: Any) -> Any:
    shape = [*real.shape, 2]
    is_real = jt.index(shape, real.ndim) == 0
    return jt.ternary(is_real, real.broadcast(shape, [real.ndim]), imag.broadcast(shape, [real.ndim]))


def conjugate(z: Any) -> Any:
    return jt.ternary(z.index(z.ndim - 1) == 0, z, -z)
