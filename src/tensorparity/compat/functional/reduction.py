"""How a loss is reduced."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Tensor


def chosen(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """The two older keywords overrule `reduction`."""
    if size_average is not None or reduce is not None:
        if reduce is not None and not reduce:
            return "none"
        return "mean" if size_average is None or size_average else "sum"
    return "mean" if reduction == "elementwise_mean" else reduction


def reduced(losses: Any, reduction: str) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"{reduction!r} is not a valid value for reduction")
    result: Tensor = losses.mean() if reduction == "mean" else losses.sum() if reduction == "sum" else losses
    return result
