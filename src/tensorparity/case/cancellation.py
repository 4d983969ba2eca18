"""The rounded terms of usual formulas that several cases share. See docs/judging.md."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.case.model import Terms
from tensorparity.core.values import Array

Axes = Callable[[Mapping[str, Any]], tuple[int, ...]]


def normalising(
    axes: tuple[int, ...] | Axes = (),
    *,
    groups: int = 0,
    weight: str = "",
    channels: bool = True,
    centred: bool = True,
    eps: float = 1e-5,
) -> Terms:
    """Of (x - mean) / spread * weight, over `axes` or else within `groups` of channels.

    `weight` names the input; it runs along the channels, or else along the last axis.
    An RMS norm is not `centred`: it subtracts no mean.
    """

    def terms(values: Mapping[str, Any], wrt: str | None, incoming: Array) -> Array | float:
        x = values["x"]
        if not x.size or wrt not in (None, "x", weight):
            return 0.0

        def mean(array: Array) -> Array:
            shaped = array.reshape(len(x), groups, -1) if groups else array
            over = -1 if groups else axes(values) if callable(axes) else axes
            return np.broadcast_to(shaped.mean(over, keepdims=True), shaped.shape).reshape(x.shape)

        factor = np.abs(values.get(weight, 1.0))
        factor = np.reshape(factor, (-1, *[1] * (x.ndim - 2))) if channels else factor
        centre = mean(x) * centred
        spread = np.sqrt(mean((x - centre) ** 2) + values.get("options", {}).get("eps", eps))
        standard = np.abs(x - centre) / spread
        size = (np.abs(x) + np.abs(centre)) / spread
        if wrt is None:
            return np.asarray(size * factor)
        if wrt == weight:
            kept = 1 if channels else x.ndim - 1
            return np.asarray((np.abs(incoming) * size).sum(tuple(set(range(x.ndim)) - {kept})))
        g = np.abs(incoming) * factor
        along = size * mean(g * standard) + standard * mean(g * size)
        return np.asarray((g + mean(g) * centred + along) / spread)

    return terms


def deviating(*, root: bool = False, correction: int = 1) -> Terms:
    """Of the gradient of a variance, or of its `root`: x - mean, where the mean is a rounded sum."""

    def terms(values: Mapping[str, Any], wrt: str | None, incoming: Array) -> Array | float:
        x, axis = values["x"], values.get("dim")
        if not x.size:
            return 0.0
        size = np.abs(x).mean(axis, keepdims=True)
        count = x.size // size.size
        variance = x.var(axis, keepdims=True) * count / (count - correction)
        slope = np.divide(1 / np.sqrt(variance) if root else 2, count - correction)
        return np.broadcast_to(np.abs(incoming).reshape(size.shape) * size * slope, x.shape)

    return terms


def cosine_terms(first: str, second: str, dim: int = 1) -> Terms:
    """Of a cosine's gradient for x: (y / |y| - cosine * x / |x|) / |x|, which is 0 along x."""

    def terms(values: Mapping[str, Any], wrt: str | None, incoming: Array) -> Array | float:
        if wrt is None:
            return 0.0
        axis, eps = values.get("dim", dim), values.get("eps", 1e-8)

        def length(array: Array) -> Array:
            return np.asarray(np.maximum(np.linalg.norm(array, axis=axis, keepdims=True), eps))

        x, y = np.broadcast_arrays(values[wrt], values[second if wrt == first else first])
        own, other = np.abs(x) / length(x), np.abs(y) / length(y)
        along = (own * other).sum(axis, keepdims=True) * own
        sizes = np.abs(np.expand_dims(incoming, axis)) * (other + along) / length(x)
        spread = tuple(at for at, size in enumerate(values[wrt].shape) if size == 1)
        return np.asarray(sizes.sum(spread, keepdims=True))

    return terms


def chain_terms(names: str) -> Terms:
    """Of a product of three matrices, each named by a letter. The inner product's terms can cancel."""

    def terms(values: Mapping[str, Any], wrt: str | None, incoming: Array) -> Array | float:
        if names[2] not in values:
            return 0.0
        x, y, z = (np.abs(values[name]) for name in names)
        if wrt is None:
            return np.asarray(x @ y @ z)
        g = np.abs(incoming)
        return np.asarray((g @ (y @ z).T, x.T @ g @ z.T, (x @ y).T @ g)[names.index(wrt)])

    return terms


def whole_quotient(values: Mapping[str, Any], wrt: str | None, incoming: Array) -> Array | float:
    """Of a float32 remainder's gradient for y, which is minus the whole part of x / y.

    Where only rounding makes that quotient whole, PyTorch takes the exact one in `remainder` and the rounded
    one in `fmod`. So there the gradient may be off by one step.
    """
    if wrt != "y":
        return 0.0
    x, y = values["x"], values["y"]
    at_a_step = (np.asarray(x / y, "float32") % 1 == 0) & (np.fmod(x, y) != 0) & (np.abs(x) > np.abs(y) / 2)
    steps = np.abs(incoming) * at_a_step / (2 * np.finfo("float32").eps)  # the bound is 2 eps of this
    return np.asarray(steps.sum(tuple(range(steps.ndim - np.ndim(y)))))
