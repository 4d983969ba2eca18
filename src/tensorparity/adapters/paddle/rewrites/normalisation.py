"""Normalisation and distances. Statistics are in float64, about the mean."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity import rewrite

from .options import refuse
from .stable import at_least, in_float64


def standardised(x: Any, axes: list[int], eps: float) -> Any:
    if not x.size:
        return x
    centred = x - x.mean(axes, keepdim=True)
    return centred / (centred.square().mean(axes, keepdim=True) + eps).sqrt()


def affine(x: Any, weight: Any, bias: Any, shape: Any) -> Any:
    x = x if weight is None else x * weight.astype(x.dtype).reshape(shape)
    return x if bias is None else x + bias.astype(x.dtype).reshape(shape)


def channel_shape(x: Any) -> list[int]:
    return [x.shape[1]] + [1] * (x.ndim - 2)


def trailing_axes(input: Any, normalized_shape: Any) -> list[int]:
    if list(input.shape)[-len(normalized_shape) :] != list(normalized_shape):
        raise ValueError("normalized_shape is not the end of the input's shape")
    return list(range(-len(normalized_shape), 0))


@rewrite("torch.nn.functional.layer_norm")
@in_float64
def layer_norm(
    input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Any:
    return affine(
        standardised(input, trailing_axes(input, normalized_shape), eps), weight, bias, normalized_shape
    )


@rewrite("torch.nn.functional.rms_norm")
def rms_norm(input: Any, normalized_shape: Any, weight: Any = None, eps: float | None = None) -> Any:
    x = input.astype("float64")
    eps = eps if eps is not None else 2**-52 if input.dtype == paddle.float64 else 2**-23
    output = x / (x.square().mean(trailing_axes(input, normalized_shape), keepdim=True) + eps).sqrt()
    return affine(output, weight, None, normalized_shape).astype(input.dtype)


@rewrite("torch.nn.functional.group_norm")
@in_float64
def group_norm(input: Any, num_groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    if input.shape[1] % num_groups:
        raise ValueError("num_groups must divide the channels")
    groups = input.reshape([len(input), num_groups, math.prod(input.shape[1:]) // num_groups])
    return affine(standardised(groups, [2], eps).reshape(input.shape), weight, bias, channel_shape(input))


@rewrite("torch.nn.functional.instance_norm")
def instance_norm(
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, weight, bias, eps=eps)
    refuse(running_mean=running_mean, running_var=running_var)
    return group_norm(input, input.shape[1], weight, bias, eps)


@rewrite("torch.nn.functional.batch_norm")
def batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    x, axes, shape = input.astype("float64"), [0, *range(2, input.ndim)], channel_shape(input)
    if not training or not x.size:
        mean, var = (statistic.astype("float64").reshape(shape) for statistic in (running_mean, running_var))
        return affine((x - mean) / (var + eps).sqrt(), weight, bias, shape).astype(input.dtype)
    count = x.size // x.shape[1]
    if count == 1:
        raise ValueError("training needs more than one value for each channel")
    with paddle.no_grad():
        variance = (x - x.mean(axes, keepdim=True)).square().sum(axes) / (count - 1)
        for running, batch in (running_mean, x.mean(axes)), (running_var, variance):
            if running is not None:
                running.scale_(1 - momentum).add_((batch * momentum).astype(running.dtype))
    return affine(standardised(x, axes, eps), weight, bias, shape).astype(input.dtype)


@rewrite("torch.nn.functional.normalize")
@in_float64
def normalize(input: Any, p: float = 2.0, dim: int = 1, eps: float = 1e-12, out: Any = None) -> Any:
    refuse(out=out)
    return input / at_least(paddle.linalg.vector_norm(input, p, dim, keepdim=True), eps)


@rewrite("torch.nn.functional.cosine_similarity")
@in_float64
def cosine_similarity(x1: Any, x2: Any, dim: int = 1, eps: float = 1e-8) -> Any:
    first, second = paddle.broadcast_tensors([x1, x2]) if x1.shape != x2.shape else (x1, x2)
    return (normalize(first, 2, dim, eps) * normalize(second, 2, dim, eps)).sum(dim)


@rewrite("torch.nn.functional.pairwise_distance")
@in_float64
def pairwise_distance(x1: Any, x2: Any, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Any:
    return paddle.nn.functional.pairwise_distance(x1, x2, p, eps, keepdim)
