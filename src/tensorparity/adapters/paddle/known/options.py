"""The formulas of options.toml."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.pooling import pooled_means, rank_of
from tensorparity.core.values import Array


def single(value: float) -> float:
    return float(np.float32(value))


def as_average_pool(call: Any, api: str, by_position: list[str]) -> Any:
    """`exclusive` stands where PyTorch has `count_include_pad`, and in one dimension before `ceil_mode`."""
    ceil_mode, exclusive = (
        call.ceil_mode,
        call.count_include_pad if "count_include_pad" in by_position else True,
    )
    if rank_of(api) == 1 and "ceil_mode" in by_position:
        ceil_mode, exclusive = "count_include_pad" in by_position and call.count_include_pad, call.ceil_mode
    means = pooled_means(call, rank_of(api), ceil_mode, "image" if exclusive else "padding")
    override = getattr(call, "divisor_override", None)
    return means * np.prod(np.broadcast_to(call.kernel_size, rank_of(api))) / override if override else means


def shape_of_a_max_pool(call: Any, api: str) -> tuple[int, ...]:
    return tuple(pooled_means(call, rank_of(api), True, 1).shape)


def as_power_pool(call: Any, api: str) -> Any:
    powers = type(call)(**vars(call) | {"x": call.x**call.norm_type})
    return pooled_means(powers, rank_of(api), call.ceil_mode, 1) ** single(1 / call.norm_type)


def as_smoothed_cross_entropy(call: Any) -> Any:
    """Each row's whole loss is weighted by its soft label's mean weight, and no label is ignored."""
    count = call.x.shape[-1]
    labels = call.target if call.target.shape == call.x.shape else np.eye(count)[call.target]
    labels = labels * (1 - call.label_smoothing) + call.label_smoothing / count
    weights = np.ones(len(labels)) if call.weight is None else labels @ call.weight
    losses = -(labels * special.log_softmax(call.x, -1)).sum(-1) * weights
    if call.reduction == "none":
        return losses[:, None]
    if call.reduction == "sum":
        return losses.sum()
    if call.ignore_index < 0:
        return losses.sum() / weights.sum()
    return losses.sum() / (weights.sum() * count)


def as_wrapped_before_cropping(call: Any) -> Any:
    widths = np.reshape(call.pad if hasattr(call, "pad") else call.padding, (-1, 2))
    x = call.x
    for axis, (before, after) in enumerate(widths, 1):
        x = x.take(np.arange(-before, x.shape[-axis] + after), -axis, mode="wrap")
    return x


def as_norm(call: Any, given: set[str]) -> Any:
    order = call.ord if hasattr(call, "ord") else call.p
    order = 2 if order is None or (order == "fro" and "p" not in given) else order
    if np.size(call.dim) == 2:
        return np.linalg.norm(call.x, order, tuple(call.dim), call.keepdim)
    found = np.linalg.norm(call.x.ravel(), order)
    return np.reshape(found, [1] * call.x.ndim) if call.keepdim else found


def as_normalize_gradient(call: Any, cot: Array) -> Any:
    """The slope of the norm is divided by the norm's power plus `eps`."""
    x, p = call.x, call.p
    norm = np.sum(abs(x) ** p, call.dim, keepdims=True) ** (1 / p)
    slope = np.sign(x) * abs(x) ** (p - 1) / (norm ** (p - 1) + single(call.eps))
    floored = np.maximum(norm, call.eps)
    return cot / floored - (norm > call.eps) * np.sum(cot * x, call.dim, keepdims=True) / floored**2 * slope


def as_group_norm_gradient(call: Any, ref: Array, cot: Array) -> Any:
    groups, incoming = (t.reshape(len(t), call.num_groups, -1) for t in (call.x, cot))
    lost = incoming.mean(2, keepdims=True) / np.sqrt(groups.var(2, keepdims=True) + call.eps)
    return ref + np.broadcast_to(lost, groups.shape).reshape(ref.shape)


def as_first_eigenvalue_gradient(x: Array, ref: Array, cot: Array) -> Any:
    values, vectors = np.linalg.eigh(x)
    return ref + (vectors * ((cot[:1] - cot) * np.sign(values))[..., None, :]) @ vectors.swapaxes(-1, -2)


def with_steps_for_gaps(call: Any, like: Lookup, by_position: list[str]) -> Any:
    stride = call.stride if "stride" in by_position else 1
    return like(stride=call.dilation, dilation=stride)


def fits_alpha_dropout(got: Array, call: Any, cot: Any) -> Any:
    """Each element is kept or dropped, and then all are scaled and shifted alike."""
    dropped = -1.7580993408473766
    scale = ((1 - call.p) * (1 + call.p * dropped**2)) ** -0.5
    shift = -scale * call.p * dropped
    models = (scale * cot, 0) if cot is not None else (scale * call.x + shift, scale * dropped + shift)
    return np.any([np.isclose(got, model, 1e-5, 1e-6) for model in np.broadcast_arrays(*models)], 0)


def trigamma_by_nine_terms(x: Array) -> Any:
    """The rest of the sum is taken by the Euler-Maclaurin formula, which needs `x + 9` to be large."""
    last = x[..., None] + 9
    rest = special.bernoulli(24)[2::2] / last ** np.arange(3, 27, 2)
    return (
        np.sum((x[..., None] + np.arange(10)) ** -2.0, -1) + 1 / (x + 9) - 0.5 / (x + 9) ** 2 + rest.sum(-1)
    )


def as_hermitian_pinv_gradient(x: Array, ref: Array, cot: Array) -> Any:
    values, vectors = np.linalg.eigh(x)
    of_values = -np.einsum("...ik,...ij,...jk->...k", vectors, cot, vectors) / values**2
    misplaced = of_values.reshape(-1, x.shape[-1])[0] - of_values
    return (ref + ref.swapaxes(-1, -2)) / 2 + (vectors * misplaced[..., None, :]) @ vectors.swapaxes(-1, -2)
