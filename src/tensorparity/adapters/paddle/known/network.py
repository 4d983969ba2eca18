"""The formulas of network.toml."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.normalisation import Norm, lengths, squares_overflow
from tensorparity.adapters.formulas.pooling import averaged, shape_by_ceiling
from tensorparity.adapters.formulas.rounding import (
    fits_layer_norm_epsilon_is_float32,
    where_terms_of_a_sum_overflow,
)
from tensorparity.core.values import Array


def floored_log_softmax(x: Any) -> Any:
    shifted = np.maximum(x - x.max(1, keepdims=True), -64)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def with_corners_aligned(grid: Any, x: Any) -> Any:
    """The grid that names the same points without align_corners."""
    sizes = np.array(x.shape[:1:-1])
    return grid * (sizes - 1) / sizes


def aligned_base(size: Any) -> Any:
    xs, ys = np.meshgrid(np.linspace(-1, 1, size[3]), np.linspace(-1, 1, size[2]))
    return np.stack([xs, ys, np.ones(xs.shape)], -1)


def attention_across_heads(
    q: Any, k: Any, v: Any, cot: Any, wrt: str | None, mask: Any, scale: float, eps: float
) -> tuple[Array, Array]:
    """Attention over the first of two leading axes, or a gradient of it; and how far rounding can move it."""
    logs = special.log_softmax(q @ k.swapaxes(2, 3) * scale + mask, -1)
    sizes = np.abs(q) @ np.abs(k).swapaxes(2, 3)
    drift = 4 * eps * scale * sizes.max(-1, keepdims=True, initial=0, where=np.isfinite(sizes))
    weights, most = np.exp(logs), np.exp(np.minimum(logs + drift, 0))
    # The softmax raises every logit to within 64 of the largest.
    slack = most - np.exp(logs - drift) + 8 * eps * most + 2 * np.exp(-64)
    slack = np.minimum(slack, slack.sum(-1, keepdims=True) - slack + 8 * eps)  # the weights sum to 1
    if wrt is None:
        return weights @ v, slack @ np.abs(v)
    if wrt == "v":
        return weights.swapaxes(2, 3) @ cot, slack.swapaxes(2, 3) @ np.abs(cot)
    back, size = cot @ v.swapaxes(2, 3), np.abs(cot) @ np.abs(v).swapaxes(2, 3)
    scores = weights * (back - (weights * back).sum(-1, keepdims=True)) * scale
    room = 4 * scale * slack * size.max(-1, keepdims=True) + scale * most * (slack * size).sum(-1)[..., None]
    if wrt == "q":
        # The errors of the weights sum to 0, so they meet only the spread of the keys.
        rounding = 16 * eps * scale * most * size.max(-1, keepdims=True)
        return scores @ k, room @ np.abs(k - k.mean(2, keepdims=True)) + rounding @ np.abs(k)
    return scores.swapaxes(2, 3) @ q, room.swapaxes(2, 3) @ np.abs(q)


def fits_average_pool_leaves_out_the_padding(
    got: Array, x: Array, argument: Lookup, result: Array, cot: Any, cast: Lookup, eps: float, tiny: float
) -> Any:
    model = averaged(argument, result.shape, cot, whole_kernel=False)
    room = 8 * eps * np.abs(np.nan_to_num(x if cot is None else cot, posinf=0, neginf=0)).max() + tiny
    return (got == cast(model)) | np.isnan(got) & np.isnan(model) | (np.abs(got - model) <= room)


def slope_rounding(x: Array, cot: Array) -> Any:
    size = max(x.shape[2:])
    return 1e-6 * x.shape[1] * np.abs(cot).max() * size * (np.abs(x).max() + size * np.ptp(x))


def slopes_beside(grid: Array, reference: Lookup) -> list[Any]:
    """The grid's gradient on either side of each point. Along its own axis it is constant between pixels."""
    rank = grid.shape[-1]

    def along(axis: int, step: float) -> Any:
        return np.broadcast_to(reference(grid=grid + step * np.eye(rank)[axis]), grid.shape)[..., axis]

    return [np.stack([along(axis, step) for axis in range(rank)], -1) for step in (-(2.0**-8), 2.0**-8)]


def fits_grids_align_corners(
    got: Array, grid: Array, x: Array, reference: Lookup, wrt: str | None, cast: Lookup, cot: Any
) -> Any:
    aligned, factor = with_corners_aligned(grid, x), with_corners_aligned(1, x) if wrt == "grid" else 1
    room = (
        slope_rounding(x, cot)
        if wrt == "grid"
        else 1e-5 * np.abs(cot).sum()
        if wrt
        else 1e-5 * np.abs(x).max()
    )
    models = [reference(grid=aligned)]
    if wrt == "grid":  # on a pixel the slope is that of either side
        models += slopes_beside(aligned, reference)
    return np.any([(got == cast(m * factor)) | (np.abs(got - m * factor) <= room) for m in models], 0)


def where_grid_gradient_at_the_border(
    argument: Lookup, grid: Array, x: Array, wrt: str | None, ref: Array
) -> Any:
    return (
        wrt == "grid"
        and argument("padding_mode", 3, "zeros") != "zeros"
        and (ref == 0) & (np.abs(grid) >= 1 - 1 / np.array(x.shape[:1:-1]))
    )


def fits_a_slope_at_the_border(
    got: Array, grid: Array, x: Array, argument: Lookup, reference: Lookup, cot: Array, result: Array
) -> Any:
    pixels_per_unit = (np.array(x.shape[:1:-1]) - bool(argument("align_corners", 4, False))) / 2
    down_to_zero = (cot * result).sum(1)[..., None] * pixels_per_unit
    models = [*slopes_beside(grid, reference), down_to_zero, -down_to_zero]
    return np.any([np.abs(got - model) <= slope_rounding(x, cot) for model in models], 0)


def fits_aligned_slopes(got: Array, grid: Array, x: Array, like: Lookup, cot: Array) -> Any:
    def weighted(points: Array) -> Any:
        return (cot * like(grid=points, align_corners=True)).sum(1)

    here, axes = weighted(grid), np.eye(grid.shape[-1])
    models = [
        np.stack([(weighted(grid + step * axis) - here) / step for axis in axes], -1)
        for step in (-1e-6, 1e-6)
    ]
    down_to_zero = -here[..., None] * (np.array(x.shape[:1:-1]) - 1) / 2
    models.append(np.where(grid == 1, down_to_zero, np.nan))
    return np.any([np.abs(got - model) <= slope_rounding(x, cot) for model in models], 0)


def fits_attention_has_heads_third(
    got: Array,
    q: Array,
    k: Array,
    v: Array,
    argument: Lookup,
    cot: Any,
    wrt: str | None,
    eps: float,
    largest: float,
) -> Any:
    allowed = argument("attn_mask", 3, True)
    mask = 1e4 * (np.tri(q.shape[1]) - 1) if argument("is_causal", 5) else np.where(allowed, 0, -np.inf)
    q, k, v = (t.swapaxes(1, 2) for t in (q, k, v))
    cot = cot.swapaxes(1, 2) if wrt else None
    scale = argument("scale") or q.shape[-1] ** -0.5
    model, room = (t.swapaxes(1, 2) for t in attention_across_heads(q, k, v, cot, wrt, mask, scale, eps))
    overflows = np.prod([np.abs(t).max(initial=1) for t in (q, k, v)]) > largest / 16
    return ~np.isfinite(model) | overflows & ~np.isfinite(got) | (np.abs(got - model) <= room)


def as_batch_norm_momentum_weighs_the_old_value(
    x: Array, mean: Array, var: Array, argument: Lookup, path: str, result: Array
) -> Any:
    kept, axes = argument("momentum", 6, 0.9), (0, *range(2, x.ndim))
    is_mean = path == ("[0]" if result.ndim == 1 else "[1]")  # an audited call gives its output first
    return kept * mean + (1 - kept) * x.mean(axes) if is_mean else kept * var + (1 - kept) * x.var(axes)


def fits_group_norm_gradient_forgets_the_mean(
    got: Array,
    api: str,
    argument: Lookup,
    arg: Lookup,
    ref: Array,
    cot: Any,
    bound: Array,
    wrt: str | None,
    eps: float,
) -> Any:
    norm = Norm(api, argument, arg)
    model = ref + norm.sum(cot) / norm.count / norm.spread
    return np.abs(got - model) <= bound + norm.rounding(wrt, cot, eps) + norm.cancellation(wrt, cot, eps)


def where_cosine_similarity_floors_the_product(
    api: str, argument: Lookup, arg: Lookup, largest: float, wrt: str | None
) -> Any:
    first, second = lengths(api, argument, arg)
    marks = ~(
        (np.minimum(first, second) > 1e-8)
        & (first * second > 1e-8)
        & (np.maximum(first * second, np.maximum(first, second)) ** 2 < largest)
    )
    return marks.ravel() if wrt is None else marks


def fits_cosine_similarity_floors_the_product(
    got: Array, x: Array, y: Array, argument: Lookup, wrt: str | None, cot: Any, dtype: str, eps: float
) -> Any:
    axis, limits = argument("dim", 2, 1), np.finfo(dtype)
    x, y = (t.astype(dtype) for t in np.broadcast_arrays(*((y, x) if wrt == "y" else (x, y))))
    dot, size, first, second = (t.sum(axis, keepdims=True) for t in (x * y, np.abs(x * y), x * x, y * y))
    product = first * second
    clipped = np.clip(product, np.asarray(argument("eps", 3, 1e-8) ** 2, dtype), limits.max)
    norm = np.sqrt(clipped)
    if wrt is None:
        model, room = (dot / norm).squeeze(axis), ((size + limits.tiny) / norm).squeeze(axis)
    else:
        incoming = np.expand_dims(cot, axis).astype(dtype) / norm
        inner = np.where(product == clipped, incoming / norm / norm, 0)
        model = incoming * y - inner * dot * second * x
        room = np.abs(incoming * y) + np.abs(inner * size * second * x)
    return np.where(
        np.isfinite(model), np.abs(got - model) <= 16 * eps * room + limits.tiny, ~np.isfinite(got)
    )


def fits_cross_entropy_counts_ignored_labels(
    got: Array, x: Array, target: Array, ref: Array, wrt: str | None, bound: Array, eps: float
) -> Any:
    logs = floored_log_softmax(x)[np.arange(len(x)), np.maximum(target, 0)]
    model = ref * (target != -100).mean() if wrt else -np.where(target != -100, logs, 0).mean()
    return np.abs(got - model) <= bound + 8 * eps * np.abs(model)


def fits_cross_entropy_takes_other_targets(
    got: Array, x: Array, reference: Lookup, wrt: str | None, eps: float
) -> Any:
    model = reference(x=floored_log_softmax(x.swapaxes(1, 2)))
    return np.abs(got - (model.swapaxes(1, 2) if wrt else model)) <= 64 * eps * (1 + np.abs(model).max())


def fits_cross_entropy_drops_nan(got: Array, x: Array, reference: Lookup) -> Any:
    """Each spoilt row is read without its NaNs, or as if all its logits were equal."""
    without_nan = floored_log_softmax(np.where(np.isnan(x), -np.inf, x))
    spoilt = np.flatnonzero(~np.isfinite(x.max(1)))[:8]
    choices = (rows for count in range(len(spoilt) + 1) for rows in itertools.combinations(spoilt, count))
    flattened = (np.where(np.isin(np.arange(len(x)), rows)[:, None], 0, without_nan) for rows in choices)
    return np.any([np.isclose(got, reference(x=logits), rtol=1e-4) for logits in flattened], 0)


def fits_linear_weight_is_transposed(
    got: Array, weight: Array, x: Array, reference: Lookup, eps: float, arg: Lookup
) -> Any:
    room = 8 * eps * (np.abs(x) @ np.abs(weight) + np.abs(arg("bias", 0)))
    return np.abs(got - reference(weight=weight.T)) <= room


def as_pad_starts_from_the_first_axis(x: Array, widths: Any, cot: Any) -> Any:
    if cot is None:
        return np.pad(x, np.reshape(widths, (-1, 2)))
    return cot[tuple(slice(start, start + size) for start, size in zip(widths[::2], x.shape, strict=True))]
