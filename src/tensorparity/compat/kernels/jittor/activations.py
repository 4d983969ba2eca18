"""The activations that models spend time in. All are made of operators that fuse."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.elementwise import sigmoid
from tensorparity.compat.kernels.jittor.formulas import right, select


def relu(x: Any) -> Any:
    if x.dtype == "float32" and x.numel():
        return jt.nn.relu(x)  # its gradient reads the result, so the input need not be kept
    return select(x > 0, x, 0)


def leaky_relu(x: Any, slope: float) -> Any:
    return select(x > 0.0, x, x * right(slope, x))


def hardtanh(x: Any, low: float, high: float) -> Any:
    return select(x <= right(low, x), low, select(x >= right(high, x), high, x))


def hardswish(x: Any) -> Any:
    return x * (hardtanh(x + 3.0, 0.0, 6.0) / right(6.0, x))


def gelu(x: Any) -> Any:
    return x * ((jt.erf(x * right(math.sqrt(0.5), x)) + 1.0) * 0.5)


def gelu_by_tanh(x: Any) -> Any:
    held = hardtanh(x, -30.0, 30.0)  # else the cube overflows
    return x * sigmoid(held * (held * held * right(0.044715, x) + 1.0) * right(math.sqrt(8 / math.pi), x))


def silu(x: Any) -> Any:
    return x * sigmoid(x)


def _below_largest(x: Any, dim: int) -> Any:
    return x - x.max(dim, keepdims=True).stop_grad()


def softmax(x: Any, dim: int) -> Any:
    powers = _below_largest(x, dim).exp()
    return powers / powers.sum(dim, keepdims=True)


def log_softmax(x: Any, dim: int) -> Any:
    shifted = _below_largest(x, dim).stop_fuse()  # fused, the logarithm is added to the maximum and lost
    return shifted - shifted.exp().sum(dim, keepdims=True).log()
