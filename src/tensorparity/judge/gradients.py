"""The reference gradient. PyTorch's counts only where finite differences of the reference bear it out."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.core.values import Array
from tensorparity.judge.slopes import Differences, Function, Slopes

ONE_BY_ONE_UP_TO = 48
_SHORTER = 2.0**-12
_WELL_SCALED = (1e-4, 1e5)  # outside this, a step can vanish in rounding or jump over a whole period


@dataclass(frozen=True)
class Gradient:
    values: Array
    scale: Array
    slack: Array  # the uncertainty of finite differences, where nothing refines them
    checked: Array


def from_pytorch(gradient: Array, x: Array) -> Gradient:
    """With no Jacobian to measure cancellation by, the gradient's typical size stands in."""
    finite = np.where(np.isfinite(gradient), gradient, 0.0)
    typical = np.sqrt(np.mean(finite**2)) if finite.size else 0.0
    return Gradient(gradient, np.abs(finite) + 2 * typical, np.zeros(x.shape), np.asarray(np.isfinite(x)))


def reference_gradients(
    function: Function,
    values: Mapping[str, Any],
    wrt: Sequence[str],
    weights: Array,
    representable: Array,
    pytorch: Mapping[str, Array],
    *,
    elementwise: bool,
    one_by_one_up_to: int = ONE_BY_ONE_UP_TO,
) -> dict[str, Gradient]:
    """`representable` marks the results that are finite in the tested dtype; no other has a gradient."""
    scaled = [_is_well_scaled(values[name]) for name in wrt]
    well_scaled = (
        np.all(np.broadcast_arrays(*scaled), 0) if elementwise else np.all([s.all() for s in scaled])
    )
    gradients = {}
    for name in wrt:
        differences = Differences(function, values, name, weights, elementwise)
        whole = (
            None
            if elementwise or name not in pytorch
            else _as_a_whole(differences, pytorch[name], well_scaled, one_by_one_up_to)
        )
        gradients[name] = whole or _by_element(differences, pytorch.get(name), representable, well_scaled)
    return gradients


def _is_well_scaled(x: Array) -> Array:
    size = np.abs(x)
    return np.asarray((size == 0) | ~np.isfinite(x) | ((size >= _WELL_SCALED[0]) & (size <= _WELL_SCALED[1])))


def _as_a_whole(differences: Differences, pytorch: Array, well_scaled: Any, few: int) -> Gradient | None:
    """A verdict on all elements at once, where one on each would cost too much."""
    x = differences.x
    many = x.size > few
    if well_scaled and not many:
        return None
    whole = from_pytorch(pytorch, x)
    steps = [differences.step, *(() if well_scaled else differences.other_steps())]
    if any(differences.confirm(pytorch, step) for step in steps):
        return whole
    if many and not well_scaled:
        return Gradient(pytorch, whole.scale, whole.slack, np.zeros(x.shape, bool))
    return None


def _by_element(
    differences: Differences, pytorch: Array | None, representable: Array, well_scaled: Any
) -> Gradient:
    x, per_input = differences.x, differences.per_input
    checked = np.isfinite(x) & (per_input(~representable) == 0)
    if differences.elementwise:
        inputs = [value for value in differences.values.values() if isinstance(value, np.ndarray)]
        checked &= per_input(sum(~np.isfinite(value) for value in inputs)) == 0
    slopes, moderate = differences.slopes(differences.step), per_input(~well_scaled) == 0
    certain = slopes.settled & moderate
    scale = np.where(certain, np.abs(slopes.values) + slopes.terms + slopes.curvature, 0.0)
    if pytorch is None:
        return Gradient(slopes.values, scale, slopes.slack, checked & certain)

    # Where the two agree, PyTorch's value has more digits. Where they do not, PyTorch is wrong.
    overruled = certain & ~slopes.agree_with(pytorch)
    unseen = overruled & (slopes.terms == 0) & differences.could_hide(pytorch)
    overruled &= ~unseen
    if overruled.any():
        # A step that spans whole stairs, as of floor(x / y), measures a ramp that a far shorter one lacks.
        shorter = differences.slopes(differences.step * _SHORTER, overruled)
        checked &= ~overruled | shorter.agree_with(slopes.values)
    slack = np.where(certain, np.where(overruled | ~slopes.measured, slopes.slack, 0.0), np.inf)
    slack = np.where(unseen, np.abs(pytorch), slack)
    slack[moderate & ~certain & slopes.bracket(pytorch)] = 0.0
    if differences.elementwise and (checked & np.isinf(pytorch)).any():
        slack[~certain & (differences.pole() == pytorch)] = 0.0
    # A huge result, such as a mask of -1e9, drowns a short step as a huge input does.
    drowned = (
        np.isinf(slack)
        & (np.abs(differences.centre[np.isfinite(differences.centre)]) > _WELL_SCALED[1]).any()
    )
    if (far := checked & (~moderate | drowned)).any():
        slack = np.where(far, _slack_far_from_one(differences, slopes, pytorch, far), slack)

    if differences.elementwise and x.shape == differences.centre.shape:
        stand_in = 2 * np.abs(pytorch)
    else:
        stand_in = from_pytorch(pytorch, x).scale * (2 if differences.elementwise or well_scaled else 1)
    # A slope that vanishes in the rounding of the result measures as 0, which would leave no room at all.
    certain &= overruled | (scale >= np.abs(pytorch))
    return Gradient(
        np.where(overruled, slopes.values, pytorch),
        np.where(certain, scale, stand_in),
        np.where(np.isfinite(slack), slack, 0.0),
        checked & np.isfinite(slack),
    )


def _slack_far_from_one(differences: Differences, first: Slopes, pytorch: Array, wanted: Array) -> Array:
    """There a step may mislead, so only what it and PyTorch both say counts. The rest gets infinity."""
    confirmed, disputed = np.zeros(wanted.shape, bool), np.zeros(wanted.shape, bool)
    nearly_zero = np.full(wanted.shape, np.inf)
    others = (differences.slopes(step, wanted & ~confirmed) for step in differences.other_steps())
    for slopes in itertools.chain([first], others):
        agree = slopes.agree_with(pytorch)
        confirmed |= slopes.measured & agree
        disputed |= slopes.measured & ~agree
        nearly_zero = np.minimum(nearly_zero, np.where(slopes.flat & agree, slopes.slack, np.inf))
        if confirmed[wanted].all():
            break
    return np.where(confirmed, 0.0, np.where(disputed, np.inf, nearly_zero))
