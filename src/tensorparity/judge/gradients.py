"""The reference gradient: finite differences of the reference, with PyTorch's choice where they have none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.case.values import Array

Function = Callable[[Mapping[str, Any]], Array]  # all float results, as one array

_STEP = 2.0**-12
_FINER = 2.0**-8
_OFFSETS = (1, -1, 2, -2)
_EPS = float(np.finfo(np.float64).eps)
_ONE_BY_ONE_UP_TO = 48
_WELL_SCALED = (1e-4, 1e5)  # outside this, a step can vanish in rounding or jump over a whole period
_EXTREME_DECADES = 150  # past this, a square leaves float64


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
) -> dict[str, Gradient]:
    """`representable` marks the results that are finite in the tested dtype; no other has a gradient."""
    centre = function(values)
    scaled = [_is_well_scaled(values[name]) for name in wrt]
    well_scaled = (
        np.all(np.broadcast_arrays(*scaled), 0) if elementwise else np.all([s.all() for s in scaled])
    )
    gradients = {}
    for name in wrt:
        x = values[name]
        differences = _Differences(function, values, name, centre)
        if name in pytorch and not elementwise:
            too_many = x.size > _ONE_BY_ONE_UP_TO
            if not well_scaled or (too_many and differences.confirm(pytorch[name], weights)):
                gradients[name] = from_pytorch(pytorch[name], x)
                if any((_is_extreme(values[n]) & np.isfinite(values[n])).any() for n in wrt):
                    gradients[name].checked[~np.isfinite(pytorch[name])] = False
                elif not too_many and (x == 0).any() and not (np.abs(x) > _WELL_SCALED[1]).any():
                    # Zero is where PyTorch's formulas fail, and another input's scale need not hide that.
                    measured = differences.gradient(weights, representable, np.True_, pytorch[name], False)
                    gradients[name].checked[(x == 0) & (measured.slack > 0)] = False
                continue
        gradients[name] = differences.gradient(
            weights, representable, well_scaled, pytorch.get(name), elementwise
        )
    return gradients


def unbroadcast(array: Array, shape: tuple[int, ...]) -> Array:
    """Sum `array` down to the shape that it was broadcast from."""
    array = np.asarray(array)
    if array.shape == shape:
        return array
    array = array.sum(tuple(range(array.ndim - len(shape))))
    return np.asarray(array.sum(tuple(i for i, size in enumerate(shape) if size == 1), keepdims=True))


def _is_extreme(x: Array) -> Array:
    """Near the limits of float64, PyTorch's own formula overflows, and so settles nothing."""
    return np.asarray((x != 0) & (np.abs(np.log10(np.abs(x))) > _EXTREME_DECADES))


def _is_well_scaled(x: Array) -> Array:
    size = np.abs(x)
    return np.asarray((size == 0) | ~np.isfinite(x) | ((size >= _WELL_SCALED[0]) & (size <= _WELL_SCALED[1])))


class _Differences:
    def __init__(self, function: Function, values: Mapping[str, Any], name: str, centre: Array) -> None:
        self.function, self.values, self.name, self.centre = function, values, name, centre
        self.x = values[name]
        size = np.where(np.isfinite(self.x) & (self.x != 0), np.minimum(np.abs(self.x), 1), 1)
        self.step = np.exp2(np.floor(np.log2(size))) * _STEP  # a power of two, so x + step is exact

    def _along(self, move: Array) -> list[Array]:
        return [self._at(self.x + offset * move) for offset in _OFFSETS]

    def _at(self, x: Array) -> Array:
        result = self.function({**self.values, self.name: np.asarray(x)})
        return result if result.shape == self.centre.shape else np.full(self.centre.shape, np.nan)

    def _slope(self, points: Sequence[Array], step: Array | float) -> tuple[Array, Array, Array]:
        """The four-point slope, its doubt, and the change of slope across the point."""
        right, left, far_right, far_left = points
        near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
        bend = (right - 2 * self.centre + left) / step
        far_bend = (far_right - 2 * self.centre + far_left) / (2 * step)
        # On a smooth curve the far bend is twice the near one. At a kink the two are equal.
        noise = (4 * _EPS * np.abs(self.centre) + 1e-300) / step
        return (4 * near - far) / 3, np.abs(near - far) + np.abs(2 * bend - far_bend) + noise, bend

    def _refined(self, slope: Array, doubt: Array, bend: Array) -> tuple[Array, Array, Array]:
        """Beside a pole the step is too long. A shorter one removes the doubt there, and not at a kink."""
        rough = doubt > 1e-5 * np.abs(slope) + 1e-9
        if not rough.any():
            return slope, doubt, bend
        step = self.step * _FINER
        fine_slope, fine_doubt, fine_bend = self._slope(self._along(step), step)
        better = rough & (fine_doubt < doubt / 16)
        return (
            np.where(better, fine_slope, slope),
            np.where(better, fine_doubt, doubt),
            np.where(better, fine_bend / _FINER, bend),
        )

    def confirm(self, gradient: Array, weights: Array) -> bool:
        """Whether `gradient` predicts the change along two random directions, which costs 8 evaluations."""
        random = np.random.RandomState(0)
        for _ in range(2):
            move = self.step * random.choice([-1, -0.5, 0.5, 1], self.x.shape)
            slope, doubt, _ = self._slope(self._along(move), 1.0)
            room = 8 * np.sum(np.abs(weights) * doubt) + 1e-7 * np.sum(np.abs(gradient * move))
            if not abs(np.sum(weights * slope) - np.sum(gradient * move)) <= room:
                return False
        return True

    def gradient(
        self, weights: Array, representable: Array, well_scaled: Any, pytorch: Array | None, elementwise: bool
    ) -> Gradient:
        x = self.x
        if elementwise:
            step, points = self.step, self._along(self.step)
        else:
            step = self.step.reshape(-1, 1)
            moves = np.diag(step.ravel()).reshape(x.size, *x.shape)
            points = [np.array([self._at(moved) for moved in x + offset * moves]) for offset in _OFFSETS]
        slope, doubt, bend = self._slope(points, step)
        if elementwise:
            slope, doubt, bend = self._refined(slope, doubt, bend)

        def per_input(array: Any) -> Array:
            full = array if np.shape(array) == slope.shape else np.broadcast_to(array, slope.shape)
            return unbroadcast(full, x.shape) if elementwise else full.sum(1).reshape(x.shape)

        values, terms = per_input(weights * slope), per_input(np.abs(weights * slope))
        slack = 8 * per_input(np.abs(weights) * doubt) + 1e-9 * terms
        certain = (slack <= 1e-4 * terms + 1e-8) & np.isfinite(values) & (per_input(~well_scaled) == 0)
        checked = np.isfinite(x) & (per_input(~representable) == 0)
        if elementwise:
            inputs = [value for value in self.values.values() if isinstance(value, np.ndarray)]
            checked &= per_input(sum(~np.isfinite(value) for value in inputs)) == 0
        curvature = per_input(np.abs(weights * bend / step)) * np.abs(x)
        scale = np.where(certain, np.abs(values) + terms + curvature, 0.0)
        if pytorch is None:
            return Gradient(values, scale, slack, checked & certain)
        if elementwise:
            extreme = sum(map(_is_extreme, inputs))
            checked &= np.isfinite(pytorch) | (per_input(extreme) == 0)
        # Where the two agree, PyTorch's value has more digits. Where they do not, PyTorch is wrong.
        overruled = certain & ~(np.abs(pytorch - values) <= slack + 1e-7 * scale)
        stand_in = (
            np.abs(pytorch) if elementwise and x.shape == slope.shape else from_pytorch(pytorch, x).scale
        )
        # A slope that vanishes in the rounding of the result measures as 0, which would leave no room at all.
        certain &= overruled | (scale >= np.abs(pytorch))
        return Gradient(
            np.where(overruled, values, pytorch),
            np.where(certain, scale, 2 * stand_in),
            np.where(overruled, slack, 0.0),
            checked,
        )
