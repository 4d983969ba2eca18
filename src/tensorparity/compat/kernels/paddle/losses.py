"""The losses that have a fused kernel. Labels are checked, and none is to be ignored."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.detour import Detour


def picked(rows: Any, labels: Any) -> Any:
    return rows.take_along_axis(labels.unsqueeze(1), 1, broadcast=False).squeeze(1)


def cross_entropy(rows: Any, labels: Any) -> Any:
    """The CPU kernel lifts a logit to 64 below the largest, and passes over NaN: both are mended."""

    def rule(incoming: Any) -> list[Any]:
        powers = (rows - rows.detach().max(1, keepdim=True)).exp()
        wanted = F.one_hot(labels, rows.shape[1]).astype(rows.dtype)
        return [(powers / powers.sum(1, keepdim=True) - wanted) * incoming.unsqueeze(1)]

    detour = Detour(rule)
    losses = F.cross_entropy(*detour.enter(rows), labels, reduction="none").reshape([-1])
    fixed = rows.detach()
    peak = fixed.max(1)
    gap = peak - picked(fixed, labels)
    # The kernel's loss is what it made of the gap, plus the logarithm of the sum.
    lifted = 64.0 if rows.place.is_cpu_place() else float("inf")
    mended = paddle.where(gap > lifted, losses.detach() - lifted + gap, losses.detach()) + (peak - peak)
    return detour.leave(losses, mended)


def binary_cross_entropy(x: Any, y: Any) -> Any:
    """`y` is constant."""
    detour = Detour(lambda incoming: [incoming * (x - y) / (x * (1 - x)).clip(1e-12)])
    return detour.leave(F.binary_cross_entropy(*detour.enter(x), y, reduction="none"))


def huber(errors: Any, delta: float) -> Any:
    if errors.dtype == paddle.float64:  # the kernel rounds delta to float32
        limit = paddle.full([], delta, errors.dtype)
        slope = paddle.where(errors.abs() < limit, errors, errors.detach().sign() * limit)
        return slope * (errors - slope / 2)
    detour = Detour(lambda incoming: [incoming * errors.clip(-delta, delta)])
    return detour.leave(
        F.smooth_l1_loss(*detour.enter(errors), paddle.zeros_like(errors), "none", float(delta))
    )
