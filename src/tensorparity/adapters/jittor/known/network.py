"""The formulas of network.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.normalisation import Norm
from tensorparity.adapters.formulas.pooling import averaged, shape_by_ceiling, windows
from tensorparity.adapters.formulas.rounding import (
    fits_layer_norm_epsilon_is_float32,
    where_terms_of_a_sum_overflow,
)
from tensorparity.core.values import Array


def resized_by_sizes(x: Any, counts: Any, cot: Any) -> Any:
    """Bilinear interpolation that takes its step from the two sizes, or with `cot` its gradient."""
    weights = []
    for size, count in zip(x.shape[2:], counts[2:], strict=True):
        position = np.clip((np.arange(count) + 0.5) * size / count - 0.5, 0, size - 1)
        weights.append(np.maximum(1 - np.abs(position[:, None] - np.arange(size)), 0))
    return (
        np.einsum("bchw,ih,jw->bcij", x, *weights)
        if cot is None
        else np.einsum("bcij,ih,jw->bchw", cot, *weights)
    )


def fits_average_pool_divides_by_the_kernel(
    got: Array, x: Array, argument: Lookup, result: Array, cot: Any, cast: Lookup, eps: float, tiny: float
) -> Any:
    model = averaged(argument, result.shape, cot, whole_kernel=True)
    room = 8 * eps * np.abs(np.nan_to_num(x if cot is None else cot, posinf=0, neginf=0)).max() + tiny
    return (got == cast(model)) | np.isnan(got) & np.isnan(model) | (np.abs(got - model) <= room)


def fits_interpolate_defaults_to_bilinear(
    got: Array, x: Array, result: Array, cot: Any, eps: float, tiny: float
) -> Any:
    model = resized_by_sizes(x, result.shape, cot)
    return ~np.isfinite(x).all() | (
        np.abs(got - model) <= 32 * eps * np.abs(x if cot is None else cot).max() + tiny
    )


def fits_interpolate_steps_by_the_sizes(
    got: Array, x: Array, result: Array, cot: Any, eps: float, tiny: float
) -> Any:
    return (
        np.abs(got - resized_by_sizes(x, result.shape, cot))
        <= 8 * eps * max(x.shape) * np.abs(x if cot is None else cot).max() + tiny
    )


def as_nearest_sampling_rounds_halves_away(x: Array, grid: Array, reference: Lookup, argument: Lookup) -> Any:
    sizes = np.array(x.shape[:1:-1])
    middle, pixels_per_unit = (sizes - 1) / 2, (sizes - bool(argument("align_corners", 4, False))) / 2
    position = middle + grid * pixels_per_unit
    return reference(grid=(np.trunc(position + np.copysign(0.5, position)) - middle) / pixels_per_unit)


def fits_grouped_transposed_convolution_reads_other_channels(
    got: Array,
    bias: Array,
    x: Array,
    weight: Array,
    wrt: str | None,
    reference: Lookup,
    cot: Any,
    eps: float,
    largest: float,
) -> Any:
    def first_channel_alone(x: Array, weight: Array, bias: Array, cot: Array) -> Any:
        if wrt is None:
            result = np.zeros(got.shape) + bias[:, None, None]
            result[:, 0] = reference(x=x, weight=weight, groups=1, bias=bias[:2])[:, 0]
            return result
        padded = np.pad(cot[:, 0], [(0, 0), (1, 2), (1, 2)])
        patches = np.lib.stride_tricks.sliding_window_view(padded, (1, 3, 2))[:, :, :, 0]
        patches = patches[:, : 2 * x.shape[2] : 2, : 2 * x.shape[3] : 2]
        if wrt == "x":
            return np.einsum("bhwij,cij->bchw", patches, weight[:, 0])
        return np.einsum("bhwij,bchw->cij", patches, x)[:, None] * [[[1]], [[0]]]

    operands = x, weight, bias, cot if wrt else np.zeros(())
    model, size = first_channel_alone(*operands), first_channel_alone(*map(np.abs, operands))
    return np.where(
        size < largest,
        np.abs(got - model) <= 32 * eps * size + 1e-36,
        ~np.isfinite(got) | np.isclose(got, model),
    )


def fits_mean_gradient_in_float32(
    got: Array, ref: Array, bound: Array, api: str, argument: Lookup, arg: Lookup, wrt: str | None, cot: Any
) -> Any:
    norm = Norm(api, argument, arg)
    return np.abs(got - ref) <= bound + norm.cancellation(wrt, cot, 2.0**-24) + norm.rounding(
        wrt, cot, 2.0**-24
    )


def fits_norm_layers_cancel(
    got: Array,
    ref: Array,
    bound: Array,
    api: str,
    argument: Lookup,
    arg: Lookup,
    wrt: str | None,
    cot: Any,
    eps: float,
) -> Any:
    norm = Norm(api, argument, arg)
    return np.abs(got - ref) <= bound + norm.cancellation(wrt, cot, eps) + norm.rounding(wrt, cot, eps)
