"""Arithmetic that the rewrites of activations, norms and losses share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle


def in_float64(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compute in float64, and give the result the dtype of the first argument."""

    def wide(value: Any) -> Any:
        return value.astype("float64") if paddle.is_tensor(value) and value.is_floating_point() else value

    @functools.wraps(function)
    def call(input: Any, *args: Any, **kwargs: Any) -> Any:
        result = function(wide(input), *map(wide, args), **{k: wide(v) for k, v in kwargs.items()})
        return result.astype(input.dtype)

    return call


def replaced(x: Any, condition: Any, value: float) -> Any:
    return paddle.where(condition, paddle.full_like(x, value), x)


def clipped(x: Any, low: float, high: float) -> Any:
    return replaced(replaced(x, x <= low, low), x >= high, high)


def exp(x: Any) -> Any:
    """In a vector loop `paddle.exp` stops short of 0, even for -inf."""
    return (x / 2).exp().square()


def log1p_exp(x: Any) -> Any:
    """log(1 + exp(x)), which neither overflows nor rounds a small result to 0."""
    return replaced(x, x <= 0, 0) + exp(paddle.where(x > 0, -x, x)).log1p()


def log_normalised(x: Any, dim: int) -> Any:
    """log_softmax with no floor under the logits."""
    shifted = x - x.detach().max(dim, keepdim=True) if x.size else x
    return shifted - shifted.exp().sum(dim, keepdim=True).log()


def at_least(x: Any, low: float) -> Any:
    """PyTorch's clamp_min: NaN and inf stay, and the bound itself has a gradient."""
    return replaced(x, x < low, low)
