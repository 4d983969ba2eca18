"""Normalisation. Variances are taken about the mean, where Jittor's own cancel."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.kernels.jittor import base


def _like(x: Any, value: float) -> Any:
    """A bare number would pass through float32."""
    return base.full(tuple(x.shape), value, base.dtype_of(x))


def _inverse_root(variance: Any, eps: float) -> Any:
    return _like(variance, 1) / (variance + _like(variance, eps)).sqrt()


def blend(first: Any, first_share: float, second: Any, second_share: float) -> Any:
    return first * _like(first, first_share) + second * _like(second, second_share)


def _over_pixels(values: Any, x: Any) -> Any:
    """From [batch, channel]."""
    return values if x.ndim == 2 else values.broadcast(x.shape, list(range(2, x.ndim)))


def _plane_means(x: Any) -> Any:
    """[batch, channel]. Jittor adds in sequence, so longer sums and their gradients take two steps."""
    if x.ndim == 2:
        return x
    sums = x.sum(list(range(2, x.ndim)))
    return sums * _like(sums, 1 / math.prod(tuple(x.shape)[2:]))


def _over_batch(values: Any, x: Any) -> Any:
    return values.broadcast([x.shape[0], x.shape[1]], [0])


def _normalised(x: Any, pooled: Any, eps: float, weight: Any, bias: Any) -> tuple[Any, Any, Any]:
    """`pooled` gives each plane the mean of the planes that share its statistics."""
    mean = pooled(_plane_means(x))
    centred = x - _over_pixels(mean, x)
    variance = pooled(_plane_means(centred * centred))
    return _scaled(centred, _inverse_root(variance, eps), weight, bias), mean, variance


def _scaled(centred: Any, scale: Any, weight: Any, bias: Any) -> Any:
    scale = scale if weight is None else scale * _over_batch(weight, centred)
    output = centred * _over_pixels(scale, centred)
    return output if bias is None else output + _over_pixels(_over_batch(bias, centred), centred)


def batch_norm(x: Any, weight: Any, bias: Any, eps: float) -> tuple[Any, Any, Any]:
    """The result, the batch's mean and its biased variance."""
    statistics = []

    def pooled(planes: Any) -> Any:
        sums = planes.sum(0)
        statistics.append(sums * _like(sums, 1 / x.shape[0]))
        return _over_batch(statistics[-1], x)

    return _normalised(x, pooled, eps, weight, bias)[0], statistics[0], statistics[1]


def frozen_batch_norm(x: Any, mean: Any, variance: Any, weight: Any, bias: Any, eps: float) -> Any:
    centred = x - _over_pixels(_over_batch(mean, x), x)
    return _scaled(centred, _over_batch(_inverse_root(variance, eps), x), weight, bias)


def instance_norm(x: Any, weight: Any, bias: Any, eps: float) -> tuple[Any, Any, Any]:
    return _normalised(x, lambda planes: planes, eps, weight, bias)


def group_norm(x: Any, groups: int, weight: Any, bias: Any, eps: float) -> Any:
    def pooled(planes: Any) -> Any:
        grouped = planes.reshape([x.shape[0], groups, -1])
        return _over_pixels(_plane_means(grouped), grouped).reshape(planes.shape)

    return _normalised(x, pooled, eps, weight, bias)[0]


def layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    """Over the last axis."""

    def row_means(values: Any) -> Any:
        sums = values.sum(-1, keepdims=True)
        return sums * _like(sums, 1 / x.shape[-1])

    centred = x - row_means(x)
    output = centred * _inverse_root(row_means(centred * centred), eps)
    output = output if weight is None else output * weight
    return output if bias is None else output + bias
