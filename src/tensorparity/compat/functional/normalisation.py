"""Normalisation, and the distances that are built on a norm."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, floating, result_type, update
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call, constant, recording
from tensorparity.compat.core.views import expanded, reshaped
from tensorparity.compat.functional.arguments import require_floating, widened, with_shape, zeros_from

kernel = kernels("normalisation")


def _fitted(x: Tensor, shape: Shape, **parameters: Tensor | None) -> list[Tensor | None]:
    """In the dtype of `x`, which is widened. Only half precision may come with parameters of another."""
    for name, tensor in parameters.items():
        if tensor is not None and tensor._shape != shape:
            raise RuntimeError(f"{name} must have the shape {list(shape)}, not {list(tensor._shape)}")
    tensors = [widened(tensor) for tensor in parameters.values()]
    for name, tensor in zip(parameters, tensors, strict=True):
        if tensor is not None and tensor._dtype is not x._dtype:
            raise RuntimeError(f"{name} is {tensor._dtype}, but the input is {x._dtype}")
    return tensors


def _channels(function: str, input: Tensor) -> int:
    require_floating(function, input)
    if len(input._shape) < 2:
        raise RuntimeError(f"{function} needs a batch and channels, not the shape {list(input._shape)}")
    return input._shape[1]


def _trailing(function: str, input: Tensor, normalized_shape: Any) -> Shape:
    require_floating(function, input)
    shape = tuple(map(operator.index, normalized_shape))
    if not shape or input._shape[-len(shape) :] != shape:
        raise RuntimeError(f"the input's shape {list(input._shape)} does not end in {list(shape)}")
    return shape


def _track(running: Tensor | None, batch: Tensor, momentum: float, correction: float = 1) -> None:
    if running is not None:
        with recording(False):
            kept = widened(running)
            update(running, call(kernel.blend, kept, 1 - momentum, constant(batch), momentum * correction))


@api("nn.functional.batch_norm")
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    x, channels = widened(input), _channels("batch_norm", input)
    count = x._shape[0] * math.prod(x._shape[2:])
    if training and count == 1:
        raise ValueError(f"training needs more than 1 value for each channel, but got {list(x._shape)}")
    if eps < 0 or (training and eps == 0):
        raise ValueError(f"batch_norm's eps must be positive, not {eps}")
    mean, variance, weight, bias = _fitted(
        x, (channels,), running_mean=running_mean, running_var=running_var, weight=weight, bias=bias
    )
    if 0 in x._shape:
        output = zeros_from(x._shape, x, weight, bias)
    elif training:
        output, mean, variance = call(kernel.batch_norm, x, weight, bias, eps)
        _track(running_mean, mean, momentum)
        _track(running_var, variance, momentum, count / (count - 1))
    elif mean is None or variance is None:
        raise RuntimeError("outside training, batch_norm needs running_mean and running_var")
    else:
        output = call(kernel.frozen_batch_norm, x, constant(mean), constant(variance), weight, bias, eps)
    return cast(output, input._dtype)


@api("nn.functional.instance_norm")
def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, weight, bias, eps=eps)
    x, channels = widened(input), _channels("instance_norm", input)
    if (count := math.prod(x._shape[2:])) == 1:
        raise ValueError(f"training needs more than 1 pixel for each channel, but got {list(x._shape)}")
    *_, weight, bias = _fitted(
        x, (channels,), running_mean=running_mean, running_var=running_var, weight=weight, bias=bias
    )
    if 0 in x._shape:
        return zeros_from(x._shape, input, weight, bias)
    output, means, variances = call(kernel.instance_norm, x, weight, bias, eps)
    for running, each, correction in (running_mean, means, 1), (running_var, variances, count / (count - 1)):
        if running is not None:
            _track(running, constant(each).mean(0), momentum, correction)
    return cast(output, input._dtype)


@api("nn.functional.layer_norm")
def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    x, shape = widened(input), _trailing("layer_norm", input, normalized_shape)
    parameters = _fitted(x, shape, weight=weight, bias=bias)
    if 0 in x._shape:
        return zeros_from(x._shape, input, weight, bias)
    size = (math.prod(shape),)
    flat = [None if tensor is None else with_shape(tensor, size) for tensor in parameters]
    output = call(kernel.layer_norm, with_shape(x, x._shape[: -len(shape)] + size), *flat, eps)
    return cast(with_shape(output, x._shape), input._dtype)


@api("nn.functional.group_norm")
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    x, channels = widened(input), _channels("group_norm", input)
    if num_groups < 1 or channels % num_groups:
        raise RuntimeError(f"{num_groups} groups do not divide {channels} channels")
    if math.prod(x._shape) == num_groups:
        raise ValueError(f"group_norm needs more than 1 value for each group, but got {list(x._shape)}")
    weight, bias = _fitted(x, (channels,), weight=weight, bias=bias)
    if 0 in x._shape:
        return zeros_from(x._shape, input, weight, bias)
    return cast(call(kernel.group_norm, x, num_groups, weight, bias, eps), input._dtype)


@api("nn.functional.rms_norm", "rms_norm")
def rms_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    x, shape = widened(input), _trailing("rms_norm", input, normalized_shape)
    if weight is not None and weight._shape != shape:
        raise RuntimeError(f"weight must have the shape {list(shape)}, not {list(weight._shape)}")
    eps = float(np.finfo(x._dtype.name).eps) if eps is None else eps
    output = x * ((x * x).mean(tuple(range(-len(shape), 0)), keepdim=True) + eps).rsqrt()
    return cast(output if weight is None else output * weight, input._dtype)


@api("nn.functional.local_response_norm")
def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    if len(input._shape) < 3:
        raise ValueError(f"local_response_norm needs 3 dimensions or more, not {len(input._shape)}")
    if 0 in input._shape:
        return input
    batch, channels, *pixels = input._shape
    squares = reshaped(input * input, (batch, 1, channels, math.prod(pixels)))
    squares = torch.nn.functional.pad(squares, (0, 0, size // 2, (size - 1) // 2))
    nearby = reshaped(torch.nn.functional.avg_pool2d(squares, (size, 1), 1), input._shape)
    return input / (nearby * alpha + k) ** beta


@api("nn.functional.normalize")
def normalize(
    input: Tensor, p: float = 2.0, dim: Any = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    length = input.norm(p, dim, keepdim=True).clamp_min(eps)
    return input / length if out is None else torch.div(input, length, out=out)


@api("nn.functional.cosine_similarity", "cosine_similarity")
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    dtype, shape = result_type(x1, x2), broadcast_shapes(x1._shape, x2._shape)
    if not dtype.is_floating_point:
        raise RuntimeError(f"cosine_similarity needs floating tensors, not {dtype}")
    units = []
    for tensor in x1, x2:  # expanded along `dim` alone, so that comparing all pairs norms each vector once
        own = list((1,) * (len(shape) - len(tensor._shape)) + tensor._shape)
        x = with_shape(widened(cast(tensor, dtype)), tuple(own))
        if shape:
            own[dim] = shape[dim]
        units.append(normalize(expanded(x, tuple(own)), 2, dim, eps))
    return cast((units[0] * units[1]).sum(dim), dtype)


@api("nn.functional.pairwise_distance", "pairwise_distance")
def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    gap = (x1 - x2).clone()  # else Jittor's compiler adds eps to x1 first, where it is lost
    distance: Tensor = (cast(gap, floating(gap._dtype)) + eps).norm(p, -1, keepdim=keepdim)
    return distance
