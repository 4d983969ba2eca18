"""Normalisation. The native kernels round epsilon to float32, so float64 takes the formula."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.detour import Detour


def _or_neutral(weight: Any, bias: Any, size: int, dtype: Any) -> tuple[Any, Any]:
    """Some kernels' gradients are wrong without them."""
    return (
        paddle.ones([size], dtype) if weight is None else weight,
        paddle.zeros([size], dtype) if bias is None else bias,
    )


def _standardised(x: Any, axes: list[int], eps: float) -> tuple[Any, Any, Any]:
    mean = x.mean(axes, keepdim=True)
    centred = x - mean
    variance = (centred * centred).mean(axes, keepdim=True)
    return centred * _inverse_root(variance, eps), mean, variance


def _inverse_root(variance: Any, eps: float) -> Any:
    return (variance + paddle.full([], eps, variance.dtype)).rsqrt()


def _gradient(x: Any, axes: list[int], incoming: Any, eps: float) -> tuple[Any, Any]:
    """The gradient of standardising over `axes`, and the standardised values."""
    unit, _, variance = _standardised(x, axes, eps)
    along = incoming.mean(axes, keepdim=True) + unit * (incoming * unit).mean(axes, keepdim=True)
    return (incoming - along) * _inverse_root(variance, eps), unit


def _by_channel(values: Any, x: Any) -> Any:
    return values.reshape([-1] + [1] * (x.ndim - 2))


def blend(first: Any, first_share: float, second: Any, second_share: float) -> Any:
    return first * first_share + second * second_share


def batch_norm(x: Any, weight: Any, bias: Any, eps: float) -> tuple[Any, Any, Any]:
    """The result, the batch's mean and its biased variance."""
    weight, bias = _or_neutral(weight, bias, x.shape[1], x.dtype)
    axes = [0, *range(2, x.ndim)]
    if x.dtype == paddle.float64 or x.ndim > 5:
        unit, mean, variance = _standardised(x, axes, eps)
        return unit * _by_channel(weight, x) + _by_channel(bias, x), mean.flatten(), variance.flatten()

    def rule(incoming: Any) -> list[Any]:
        gradient, unit = _gradient(x, axes, incoming * _by_channel(weight, x), eps)
        return [gradient, (incoming * unit).sum(axes), incoming.sum(axes)]

    mean, variance = paddle.zeros([x.shape[1]], x.dtype), paddle.zeros([x.shape[1]], x.dtype)
    detour = Detour(rule)
    images, scale, shift = detour.enter(x, weight, bias)
    return detour.leave(F.batch_norm(images, mean, variance, scale, shift, True, 0.0, eps)), mean, variance


def frozen_batch_norm(x: Any, mean: Any, variance: Any, weight: Any, bias: Any, eps: float) -> Any:
    weight, bias = _or_neutral(weight, bias, x.shape[1], x.dtype)
    if x.dtype == paddle.float64 or x.ndim > 5:
        scale = weight * _inverse_root(variance, eps)
        return (x - _by_channel(mean, x)) * _by_channel(scale, x) + _by_channel(bias, x)

    def rule(incoming: Any) -> list[Any]:
        axes, scaled = [0, *range(2, x.ndim)], incoming * _by_channel(_inverse_root(variance, eps), x)
        centred = x - _by_channel(mean, x)
        return [scaled * _by_channel(weight, x), (scaled * centred).sum(axes), incoming.sum(axes)]

    detour = Detour(rule)
    images, scale, shift = detour.enter(x, weight, bias)
    return detour.leave(F.batch_norm(images, mean.clone(), variance.clone(), scale, shift, False, 1.0, eps))


def instance_norm(x: Any, weight: Any, bias: Any, eps: float) -> tuple[Any, Any, Any]:
    batch, channels = x.shape[:2]
    weight, bias = (None if part is None else part.tile([batch]) for part in (weight, bias))
    output, mean, variance = batch_norm(x.reshape([1, batch * channels, -1]), weight, bias, eps)
    return output.reshape(x.shape), mean.reshape([batch, channels]), variance.reshape([batch, channels])


def layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    """Over the last axis."""
    size = x.shape[-1]
    weight, bias = _or_neutral(weight, bias, size, x.dtype)
    if (
        x.dtype == paddle.float64 or x.ndim == 1 or not 0 <= eps <= 1e-3
    ):  # the kernel refuses a larger epsilon
        return _standardised(x, [-1], eps)[0] * weight + bias

    def rule(incoming: Any) -> list[Any]:
        gradient, unit = _gradient(x, [-1], incoming * weight, eps)
        return [gradient, *[part.reshape([-1, size]).sum(0) for part in (incoming * unit, incoming)]]

    detour = Detour(rule)
    rows, scale, shift = detour.enter(x, weight, bias)
    return detour.leave(F.layer_norm(rows, [size], scale, shift, eps))


def group_norm(x: Any, groups: int, weight: Any, bias: Any, eps: float) -> Any:
    weight, bias = _or_neutral(weight, bias, x.shape[1], x.dtype)
    grouped, planes = [x.shape[0], groups, -1], [x.shape[0], x.shape[1], -1]
    if x.dtype == paddle.float64:
        unit = _standardised(x.reshape(grouped), [-1], eps)[0].reshape(x.shape)
        return unit * _by_channel(weight, x) + _by_channel(bias, x)

    def rule(incoming: Any) -> list[Any]:
        scaled = incoming * _by_channel(weight, x)
        gradient, unit = _gradient(x.reshape(grouped), [-1], scaled.reshape(grouped), eps)
        parts = incoming * unit.reshape(x.shape), incoming
        return [gradient.reshape(x.shape), *[part.reshape(planes).sum([0, 2]) for part in parts]]

    rows = x.detach().reshape(grouped)
    centred = (rows - rows.mean(-1, keepdim=True)).reshape(x.shape)  # the kernel's variance cancels otherwise
    detour = Detour(rule)
    images, scale, shift = detour.enter(x, weight, bias, values=[centred, weight, bias])
    return detour.leave(
        F.group_norm(images.reshape(planes), groups, eps, scale, shift, "NCL").reshape(x.shape)
    )
