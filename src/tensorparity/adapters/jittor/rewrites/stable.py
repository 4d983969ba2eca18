"""Arithmetic that the rewrites of activations, norms and losses share.

Numbers go on the right of an operator: on the left, they narrow a float64 result of one element to float32.
"""

from __future__ import annotations

import math
from typing import Any

import jittor as jt


def replaced(x: Any, condition: Any, value: float) -> Any:
    """`jt.ternary` kills the process when it must broadcast a number over an empty tensor."""
    return jt.ternary(condition, jt.array(value).cast(x.dtype).broadcast(x), x)


def expm1(x: Any) -> Any:
    """exp(x) - 1 for x <= 0, with no cancellation near 0."""
    half = jt.tanh(x / 2)
    return jt.ternary(x > -1, 2 * half / (1 - half), x.exp() - 1)


def log1p_exp(x: Any) -> Any:
    """log(1 + exp(x)), which neither overflows nor rounds a small result to 0."""
    small = jt.ternary(x > 0, -x, x).exp()
    return replaced(x, x <= 0, 0) + 2 * jt.atanh(small / (2 + small))


def logistic(x: Any) -> Any:
    """`jt.sigmoid` never falls below 1e-13 in float32."""
    small = jt.ternary(x > 0, -x, x).exp()
    return replaced(small, x > 0, 1) / (1 + small)


def below_maximum(x: Any, dim: int) -> Any:
    return x - x.max(dim, keepdims=True).detach()


def log_normalised(x: Any, dim: int) -> Any:
    shifted = below_maximum(x, dim).stop_fuse()  # fused, the logarithm is added to the maximum and lost
    return shifted - shifted.exp().sum(dim, keepdims=True).log()


def at_least(x: Any, low: float) -> Any:
    """PyTorch's clamp_min: NaN stays, and the bound itself has a gradient."""
    return jt.ternary(jt.isnan(x), x, replaced(x, x < low, low))


def absolute(x: Any) -> Any:
    """With a gradient of 0 at 0."""
    return x * ((x > 0).float64() - (x < 0).float64())


def length(x: Any, p: float, dim: int, eps: float = 0.0) -> Any:
    """The p-norm along `dim`, which is kept, raised to `eps`."""
    if p == 2:
        return at_least((x * x).sum(dim, keepdims=True), max(eps * eps, 1e-37)).sqrt()
    if not 1 <= p < math.inf:
        raise NotImplementedError("p must be finite, and 1 or more")
    powers = absolute(x) if p == 1 else absolute(x) ** p
    return at_least(powers.sum(dim, keepdims=True) ** (1 / p), eps)


def check_range(indices: Any, count: int) -> None:
    """Jittor reads past the end without a word."""
    if indices.numel() and ((indices < 0) | (indices >= count)).any().item():
        raise IndexError(f"an index is outside 0..{count - 1}")
