"""Activations. They compute in float64, where -Ofast leaves division exact and little overflows."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .stable import below_maximum, expm1, log1p_exp, log_normalised, logistic, replaced


def activated(input: Any, result: Any, inplace: bool = False) -> Any:
    """`result` in the dtype of `input`, and with its NaNs, which a comparison may have lost."""
    result = result.cast(input.dtype)
    if input.dtype.is_float():
        result = jt.ternary(jt.isnan(input), input, result)
    return input.assign(result) if inplace else result


def clipped(x: Any, low: float, high: float) -> Any:
    """With no gradient at the two ends."""
    return replaced(replaced(x, x <= low, low), x >= high, high)


@rewrite("torch.relu", "torch.Tensor.relu", "torch.nn.functional.relu")
def relu(input: Any, inplace: bool = False) -> Any:
    x = input.float64() if input.dtype.is_float() else input
    return activated(input, replaced(x, x <= 0, 0), inplace)


@rewrite("torch.nn.functional.relu6")
def relu6(input: Any, inplace: bool = False) -> Any:
    return activated(input, clipped(input.float64(), 0, 6), inplace)


@rewrite("torch.nn.functional.hardtanh")
def hardtanh(input: Any, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Any:
    return activated(input, clipped(input.float64(), min_val, max_val), inplace)


@rewrite("torch.nn.functional.leaky_relu")
def leaky_relu(input: Any, negative_slope: float = 0.01, inplace: bool = False) -> Any:
    x = input.float64()
    slope = jt.array(negative_slope, "float64")  # a Python number would be rounded to float32
    return activated(input, jt.ternary(x > 0, x, x * slope), inplace)


@rewrite("torch.nn.functional.threshold")
def thresholded(input: Any, threshold: float, value: float, inplace: bool = False) -> Any:
    x = input.float64()
    return activated(input, replaced(x, x <= threshold, value), inplace)


@rewrite("torch.nn.functional.hardshrink")
def hardshrink(input: Any, lambd: float = 0.5) -> Any:
    x = input.float64()
    return activated(input, replaced(x, x.abs() <= lambd, 0))


@rewrite("torch.nn.functional.softshrink")
def softshrink(input: Any, lambd: float = 0.5) -> Any:
    x = input.float64()
    return activated(input, replaced(jt.ternary(x > 0, x - lambd, x + lambd), x.abs() <= lambd, 0))


@rewrite("torch.nn.functional.hardsigmoid")
def hardsigmoid(input: Any, inplace: bool = False) -> Any:
    return activated(input, clipped(input.float64() + 3, 0, 6) / 6, inplace)


@rewrite("torch.nn.functional.hardswish")
def hardswish(input: Any, inplace: bool = False) -> Any:
    x = input.float64()
    return activated(input, x * (clipped(x + 3, 0, 6) / 6), inplace)


@rewrite("torch.nn.functional.prelu")
def prelu(input: Any, weight: Any) -> Any:
    if weight.numel() not in (1, input.shape[1] if input.ndim > 1 else 1):
        raise ValueError("prelu takes one weight, or one for each channel")
    slope = weight.reshape([weight.numel()] + [1] * (input.ndim - 2))
    return activated(input, jt.ternary(input > 0, input, input * slope))


@rewrite("torch.nn.functional.gelu")
def gelu(input: Any, approximate: str = "none") -> Any:
    x = input.float64()
    if approximate == "tanh":
        return activated(input, x * logistic((x + x * x * x * 0.044715) * math.sqrt(8 / math.pi)))
    return activated(input, x * ((1 + jt.erf(x * jt.array(math.sqrt(0.5), "float64"))) / 2))


@rewrite("torch.nn.functional.silu")
def silu(input: Any, inplace: bool = False) -> Any:
    x = input.float64()
    return activated(input, x * logistic(clipped(x, -800, 800)), inplace)  # else the gradient overflows


@rewrite("torch.nn.functional.mish")
def mish(input: Any, inplace: bool = False) -> Any:
    x = input.float64()
    return activated(input, x * jt.tanh(log1p_exp(x)), inplace)


def exponential_unit(x: Any, alpha: float, width: float = 1.0) -> Any:
    return jt.ternary(x > 0, x, alpha * expm1(replaced(x, x > 0, 0) / width))


@rewrite("torch.nn.functional.elu")
def elu(input: Any, alpha: float = 1.0, inplace: bool = False) -> Any:
    return activated(input, exponential_unit(input.float64(), alpha), inplace)


@rewrite("torch.nn.functional.selu")
def selu(input: Any, inplace: bool = False) -> Any:
    return activated(
        input, 1.0507009873554805 * exponential_unit(input.float64(), 1.6732632423543772), inplace
    )


@rewrite("torch.nn.functional.celu")
def celu(input: Any, alpha: float = 1.0, inplace: bool = False) -> Any:
    return activated(input, exponential_unit(input.float64(), alpha, width=alpha), inplace)


@rewrite("torch.nn.functional.softplus")
def softplus(input: Any, beta: float = 1.0, threshold: float = 20.0) -> Any:
    x = input.float64()
    return activated(input, jt.ternary(x * beta > threshold, x, log1p_exp(x * beta) / beta))


@rewrite("torch.nn.functional.logsigmoid")
def logsigmoid(input: Any) -> Any:
    return activated(input, -log1p_exp(-input.float64()))


@rewrite("torch.nn.functional.softsign")
def softsign(input: Any) -> Any:
    x = input.float64()
    return activated(input, x * (1 / (x.abs() + 1)))


@rewrite("torch.nn.functional.tanhshrink")
def tanhshrink(input: Any) -> Any:
    return input - tanh(input)


@rewrite("torch.nn.functional.tanh")
def tanh(input: Any) -> Any:
    return jt.tanh(input.float64()).cast(input.dtype)


@rewrite("torch.nn.functional.sigmoid")
def sigmoid(input: Any) -> Any:
    return activated(input, logistic(input.float64()))


@rewrite("torch.nn.functional.glu")
def glu(input: Any, dim: int = -1) -> Any:
    half, odd = divmod(input.shape[dim], 2)
    if odd:
        raise ValueError("glu halves an axis, so its size must be even")
    before = (slice(None),) * (dim % input.ndim)
    values, gates = (input[(*before, slice(start, start + half))].float64() for start in (0, half))
    return (values * sigmoid(gates)).cast(input.dtype)


def softmax_axis(input: Any, dim: int | None) -> int:
    return range(input.ndim)[dim] if dim is not None else 0 if input.ndim in (1, 3) else 1


@rewrite("torch.softmax", "torch.Tensor.softmax", "torch.nn.functional.softmax")
def softmax(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    dim = softmax_axis(input, dim)
    powers = below_maximum(input.float64(), dim).exp()
    return (powers / powers.sum(dim, keepdims=True)).cast(dtype or input.dtype)


@rewrite("torch.nn.functional.softmin")
def softmin(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    return softmax(-input, dim, dtype)


@rewrite("torch.log_softmax", "torch.Tensor.log_softmax", "torch.nn.functional.log_softmax")
def log_softmax(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    return log_normalised(input.float64(), softmax_axis(input, dim)).cast(dtype or input.dtype)
