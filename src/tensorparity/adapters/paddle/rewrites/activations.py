"""Activations."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .common import widened
from .stable import clipped, exp, in_float64, log1p_exp, log_normalised, replaced


def takes_inplace(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(input: Any, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
        if not inplace:
            return function(input, *args, **kwargs)
        result = function(input.clone(), *args, **kwargs)
        return input.masked_fill_(paddle.ones_like(input, "bool"), 0).add_(result)

    return call


@rewrite("torch.relu", "torch.Tensor.relu", "torch.nn.functional.relu")
@takes_inplace
@widened
def relu(input: Any) -> Any:
    return replaced(input, input <= 0, 0)


@rewrite("torch.nn.functional.hardtanh")
@takes_inplace
@widened
def hardtanh(input: Any, min_val: float = -1.0, max_val: float = 1.0) -> Any:
    return F.hardtanh(input, min_val, max_val)


@rewrite("torch.nn.functional.leaky_relu")
@takes_inplace
@widened
def leaky_relu(input: Any, negative_slope: float = 0.01) -> Any:
    return paddle.where(input > 0, input, input * negative_slope)


@rewrite("torch.nn.functional.threshold")
@takes_inplace
@widened
def thresholded(input: Any, threshold: float, value: float) -> Any:
    return replaced(input, input <= threshold, value)


@rewrite("torch.nn.functional.hardshrink")
@widened
def hardshrink(input: Any, lambd: float = 0.5) -> Any:
    return replaced(input, input.abs() <= lambd, 0)


@rewrite("torch.nn.functional.softshrink")
@widened
def softshrink(input: Any, lambd: float = 0.5) -> Any:
    return replaced(paddle.where(input > 0, input - lambd, input + lambd), input.abs() <= lambd, 0)


@rewrite("torch.nn.functional.hardswish")
@takes_inplace
@in_float64
def hardswish(input: Any) -> Any:
    return F.hardswish(input)


@rewrite("torch.nn.functional.prelu")
@widened
def prelu(input: Any, weight: Any) -> Any:
    return paddle.where(input > 0, input, input * weight.reshape([weight.size] + [1] * (input.ndim - 2)))


@rewrite("torch.nn.functional.gelu")
@in_float64
def gelu(input: Any, approximate: str = "none") -> Any:
    if approximate == "tanh":
        return F.gelu(input, approximate=True)
    return input * ((1 + paddle.erf(clipped(input, -40, 40) * 0.5**0.5)) / 2)


@rewrite("torch.nn.functional.silu")
@takes_inplace
@in_float64
def silu(input: Any) -> Any:
    return input * F.sigmoid(clipped(input, -800, 800))  # else the gradient overflows


@rewrite("torch.nn.functional.sigmoid")
@in_float64
def sigmoid(input: Any) -> Any:
    return F.sigmoid(input)


@rewrite("torch.nn.functional.glu")
@in_float64
def glu(input: Any, dim: int = -1) -> Any:
    return F.glu(input, dim)


@rewrite("torch.nn.functional.elu")
@takes_inplace
@in_float64
def elu(input: Any, alpha: float = 1.0) -> Any:
    return paddle.where(input > 0, input, alpha * replaced(input, input > 0, 0).expm1())


@rewrite("torch.nn.functional.selu")
@takes_inplace
@in_float64
def selu(input: Any) -> Any:
    return 1.0507009873554805 * elu(input, 1.6732632423543772)


@rewrite("torch.nn.functional.celu")
@takes_inplace
@in_float64
def celu(input: Any, alpha: float = 1.0) -> Any:
    return paddle.where(input > 0, input, alpha * (replaced(input, input > 0, 0) / alpha).expm1())


@rewrite("torch.nn.functional.softplus")
@in_float64
def softplus(input: Any, beta: float = 1.0, threshold: float = 20.0) -> Any:
    return paddle.where(input * beta > threshold, input, log1p_exp(input * beta) / beta)


@rewrite("torch.nn.functional.logsigmoid")
@in_float64
def logsigmoid(input: Any) -> Any:
    return -log1p_exp(-input)


@rewrite("torch.nn.functional.mish")
@takes_inplace
@in_float64
def mish(input: Any) -> Any:
    return input * log1p_exp(input).tanh()


def softmax_axis(input: Any, dim: int | None) -> int:
    return range(input.ndim)[dim] if dim is not None else 0 if input.ndim in (1, 3) else 1


@rewrite("torch.log_softmax", "torch.Tensor.log_softmax", "torch.nn.functional.log_softmax")
@widened
def log_softmax(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    return log_normalised(input.astype(dtype or input.dtype), softmax_axis(input, dim))


@rewrite("torch.softmax", "torch.Tensor.softmax", "torch.nn.functional.softmax")
def softmax(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    return exp(log_softmax(input.astype("float64"), dim)).astype(dtype or input.dtype)


@rewrite("torch.nn.functional.softmin")
def softmin(input: Any, dim: int | None = None, dtype: Any = None) -> Any:
    return softmax(-input, dim, dtype)
