"""The losses that have a fused kernel. Labels are checked, and none is to be ignored."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import base


def picked(rows: Any, labels: Any) -> Any:
    return rows.reindex(labels.shape, ["i0", "@e0(i0)"], extras=[labels])


def cross_entropy(rows: Any, labels: Any) -> Any:
    peak = base.detached(rows).max(1)
    gap = (peak - picked(rows, labels)).stop_fuse()  # fused, the logarithm is added to the peak and lost
    return (rows - peak.broadcast(rows.shape, [1])).exp().sum(1).log() + gap


def binary_cross_entropy(x: Any, y: Any) -> Any:
    """`y` is constant. Near 0 and 1, PyTorch floors the logarithms and the slope's divisor."""

    def like(value: float) -> Any:
        return base.full(tuple(x.shape), value, base.dtype_of(x))

    def loss(log_yes: Any, log_no: Any) -> Any:
        return (y - 1) * log_no - y * log_yes

    fixed = base.detached(x)
    is_inside = fixed * (like(1) - fixed) >= like(1e-12)
    safe = jt.ternary(is_inside, x, like(0.5))
    floored = [jt.ternary(p > 0, p.log(), like(-100)).maximum(like(-100)) for p in (fixed, like(1) - fixed)]
    at_the_ends = loss(*floored) + (x - fixed).stop_fuse() * ((fixed - y) * like(1e12))
    return jt.ternary(is_inside, loss(safe.log(), (like(1) - safe).log()), at_the_ends)


def huber(errors: Any, delta: float) -> Any:
    zero, half, limit = (
        base.full(tuple(errors.shape), value, base.dtype_of(errors)) for value in (0, 0.5, delta)
    )
    size = errors.abs()
    near = jt.ternary(size < limit, errors, zero)
    return jt.ternary(size < limit, near * near * half, (size - limit * half) * limit)
