"""Normalisation and distances. Statistics are in float64, about the mean, where Jittor's own cancel."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .options import refuse
from .stable import length


def moments(x: Any, count: int) -> tuple[Any, Any, Any]:
    """`x` as rows of `count` elements less their means, the means, and the variances."""
    rows = x.float64().reshape(x.numel() // count, count)
    mean = rows.sum(1) / count
    centred = rows - mean.broadcast(rows, [1])
    return centred, mean, (centred * centred).sum(1) / count


def scaled(rows: Any, variance: Any, eps: float) -> Any:
    return rows / (variance + jt.array(eps, "float64")).sqrt().broadcast(rows, [1])


def affine(x: Any, weight: Any, bias: Any, shared: list[int]) -> Any:
    """`shared` lists the axes that the parameters lack."""
    x = x if weight is None else x * weight.cast(x.dtype).broadcast(x, shared)
    return x if bias is None else x + bias.cast(x.dtype).broadcast(x, shared)


def trailing_size(input: Any, normalized_shape: Any) -> int:
    if list(input.shape)[-len(normalized_shape) :] != list(normalized_shape):
        raise ValueError("normalized_shape is not the end of the input's shape")
    return int(math.prod(normalized_shape))


@rewrite("torch.nn.functional.layer_norm")
def layer_norm(
    input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Any:
    rows, _, variance = moments(input, trailing_size(input, normalized_shape))
    leading = list(range(input.ndim - len(normalized_shape)))
    return affine(scaled(rows, variance, eps).reshape(input.shape), weight, bias, leading).cast(input.dtype)


@rewrite("torch.nn.functional.rms_norm")
def rms_norm(input: Any, normalized_shape: Any, weight: Any = None, eps: float | None = None) -> Any:
    count = trailing_size(input, normalized_shape)
    rows = input.float64().reshape(input.numel() // count, count)
    eps = eps if eps is not None else 2**-52 if input.dtype == "float64" else 2**-23
    output = scaled(rows, (rows * rows).sum(1) / count, eps).reshape(input.shape)
    return affine(output, weight, None, list(range(input.ndim - len(normalized_shape)))).cast(input.dtype)


@rewrite("torch.nn.functional.group_norm")
def group_norm(input: Any, num_groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    if input.shape[1] % num_groups:
        raise ValueError("num_groups must divide the channels")
    rows, _, variance = moments(input, math.prod(input.shape[1:]) // num_groups)
    output = scaled(rows, variance, eps).reshape(input.shape)
    return affine(output, weight, bias, [0, *range(2, input.ndim)]).cast(input.dtype)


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
    shared, swapped = [0, *range(2, input.ndim)], [1, 0, *range(2, input.ndim)]
    count = input.numel() // input.shape[1]
    if not training or not count:
        centred = input.float64() - running_mean.broadcast(input, shared)
        output = centred / (running_var.float64() + eps).sqrt().broadcast(input, shared)
        return affine(output, weight, bias, shared).cast(input.dtype)
    if count == 1:
        raise ValueError("training needs more than one value for each channel")
    by_channel = input.permute(swapped)
    rows, mean, variance = moments(by_channel, count)
    for running, batch in (running_mean, mean), (running_var, variance * (count / (count - 1))):
        if running is not None:
            running.assign((running * (1 - momentum) + (batch * momentum).cast(running.dtype)).detach())
    output = scaled(rows, variance, eps).reshape(by_channel.shape).permute(swapped)
    return affine(output, weight, bias, shared).cast(input.dtype)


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
    if math.prod(input.shape[2:]) == 1:
        raise ValueError("instance_norm needs more than one value for each channel")
    return group_norm(input, input.shape[1], weight, bias, eps)


@rewrite("torch.nn.functional.normalize")
def normalize(input: Any, p: float = 2.0, dim: int = 1, eps: float = 1e-12, out: Any = None) -> Any:
    refuse(out=out)
    x = input.float64()
    return (x / length(x, p, dim, eps)).cast(input.dtype)


@rewrite("torch.nn.functional.cosine_similarity")
def cosine_similarity(x1: Any, x2: Any, dim: int = 1, eps: float = 1e-8) -> Any:
    first, second = x1.float64().broadcast(x2), x2.float64().broadcast(x1)
    return (normalize(first, 2, dim, eps) * normalize(second, 2, dim, eps)).sum(dim).cast(x1.dtype)


@rewrite("torch.nn.functional.pairwise_distance")
def pairwise_distance(x1: Any, x2: Any, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Any:
    gap = x1.float64() - x2.float64() + eps
    distance = (length(gap, p, -1) if gap.shape[-1] else gap.sum(-1, keepdims=True)).cast(x1.dtype)
    return distance if keepdim else distance.squeeze(-1)
