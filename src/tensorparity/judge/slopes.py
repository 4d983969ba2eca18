"""Finite differences of a reference, and how far each can be trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.core.values import Array

Function = Callable[[Mapping[str, Any]], Array]  # all float results, as one array

_STEP = 2.0**-12
_FINER = 2.0**-8
_OFFSETS = (1, -1, 2, -2)
_EPS = float(np.finfo(np.float64).eps)
_DIGITS = 1e-4  # a slope is measured if its doubt is below this share of its terms
_VANISHING = 1e-8  # and is known to be nearly 0 if its doubt is below this


@dataclass(frozen=True)
class Slopes:
    """What one length of step says of the gradient. Each array has the input's shape."""

    values: Array
    terms: Array  # the sum of the sizes of what adds up to each value
    slack: Array
    rounding: Array  # the part of the slack that the results' own rounding accounts for
    curvature: Array
    low: Array  # the slopes on the two sides span this range, which holds every valid choice at a kink
    high: Array

    @property
    def measured(self) -> Array:
        return np.asarray((self.slack <= _DIGITS * self.terms) & np.isfinite(self.values))

    @property
    def settled(self) -> Array:
        return np.asarray((self.slack <= _DIGITS * self.terms + _VANISHING) & np.isfinite(self.values))

    @property
    def flat(self) -> Array:
        """The results moved by no more than their rounding."""
        return np.asarray(self.settled & (self.slack <= 8 * self.rounding))

    def agree_with(self, gradient: Array) -> Array:
        scale = np.abs(self.values) + self.terms + self.curvature
        return np.asarray(np.abs(gradient - self.values) <= self.slack + 1e-7 * scale)

    def bracket(self, gradient: Array) -> Array:
        size = np.maximum(np.abs(self.low), np.abs(self.high))
        room = 16 * _STEP * size + _VANISHING  # the sides are measured a step away
        inside = (self.low - room <= gradient) & (gradient <= self.high + room)
        return np.asarray(inside & np.isfinite(size) & (self.rounding <= _DIGITS * size + _VANISHING))


def unbroadcast(array: Array, shape: tuple[int, ...]) -> Array:
    """Sum `array` down to the shape that it was broadcast from."""
    array = np.asarray(array)
    if array.shape == shape:
        return array
    array = array.sum(tuple(range(array.ndim - len(shape))))
    return np.asarray(array.sum(tuple(i for i, size in enumerate(shape) if size == 1), keepdims=True))


def _step_for(size: Array) -> Array:
    """A power of two, so that x + step is exact."""
    return np.asarray(np.exp2(np.floor(np.log2(size))) * _STEP)


class Differences:
    """The gradient of the weighted results for one input."""

    def __init__(
        self, function: Function, values: Mapping[str, Any], name: str, weights: Array, elementwise: bool
    ) -> None:
        self.function, self.values, self.name = function, values, name
        self.weights, self.elementwise = weights, elementwise
        self.x, self.centre = values[name], function(values)
        self._size = np.where(np.isfinite(self.x) & (self.x != 0), np.abs(self.x), 1)
        self.step = _step_for(np.minimum(self._size, 1))

    def other_steps(self) -> Iterator[Array]:
        """For input far from 1: in proportion to each element, to 1, to the largest input and result."""
        sizes = [np.abs(v[np.isfinite(v)]) for v in self.values.values() if _holds_floats(v)]
        largest = max(size.max(initial=0) for size in sizes) or 1
        tried = [self.step]
        result = np.abs(self.centre[np.isfinite(self.centre)]).max(initial=largest)
        for size in (self._size, 1, largest, result):
            step = _step_for(np.broadcast_to(size, self.x.shape))
            if not any(np.array_equal(step, earlier) for earlier in tried):
                tried.append(step)
                yield step

    def per_input(self, array: Any) -> Array:
        """Sums what is given for each result, or for each result and element, over the results."""
        if self.elementwise:
            return unbroadcast(np.broadcast_to(array, self.centre.shape), self.x.shape)
        full = np.broadcast_to(array, (self.x.size, self.centre.size))
        return np.asarray(full.sum(1).reshape(self.x.shape))

    def confirm(self, gradient: Array, step: Array) -> bool:
        """Whether `gradient` predicts the change along two random directions, which costs 8 evaluations."""
        random = np.random.RandomState(0)
        for _ in range(2):
            move = step * random.choice([-1, -0.5, 0.5, 1], self.x.shape)
            slope, doubt, _ = self._slope(self._along(move), 1.0)
            terms = np.sum(np.abs(gradient * move))
            room = 8 * np.sum(np.abs(self.weights) * doubt) + 1e-7 * terms
            gap = abs(np.sum(self.weights * slope) - np.sum(gradient * move))
            if not gap <= room <= _DIGITS * terms < np.inf:
                return False
        return True

    def slopes(self, step: Array, wanted: Array | None = None) -> Slopes:
        """`wanted` marks the elements that are worth their evaluations."""
        x, weights, lost = self.x, self.weights, self.x + step == self.x
        if self.elementwise:
            points = self._along(step)
        else:
            points, step = self._one_by_one(step, ~lost if wanted is None else wanted), step.reshape(-1, 1)
        slope, doubt, bend = self._slope(points, step)
        if self.elementwise:
            slope, doubt, bend = self._refined(step, slope, doubt, bend)
        right, left = (weights * side for side in self._beside(points, step))
        terms = self.per_input(np.abs(weights * slope))
        return Slopes(
            values=np.where(lost, np.nan, self.per_input(weights * slope)),
            terms=terms,
            slack=8 * self.per_input(np.abs(weights) * doubt) + 1e-9 * terms,
            rounding=8 * self.per_input(np.abs(weights) * self._rounding(step)),
            curvature=self.per_input(np.abs(weights * bend / step)) * np.abs(x),
            low=self.per_input(np.fmin(right, left)),
            high=self.per_input(np.fmax(right, left)),
        )

    def could_hide(self, gradient: Array) -> Array:
        """Whether a step along `gradient` is lost in a sum with 1, as inside log(1 + tiny)."""
        return np.asarray(np.abs(gradient) * self.step <= 32 * _EPS * self.per_input(np.abs(self.weights)))

    def pole(self) -> Array:
        """For an elementwise call: the infinity that the slope grows towards, as at sqrt(0); else NaN."""
        steps = self.step, self.step * _FINER
        coarse, fine = (self._beside(self._along(step), step) for step in steps)
        growing = [
            np.where((np.abs(near) > 2 * np.abs(far)) & (near * far > 0), near * np.inf, 0)
            for near, far in zip(fine, coarse, strict=True)
        ]
        total = self.per_input(self.weights * (growing[0] + growing[1]))
        return np.where(np.isinf(total), total, np.nan)

    def _at(self, x: Array) -> Array:
        result = self.function({**self.values, self.name: np.asarray(x)})
        return result if result.shape == self.centre.shape else np.full(self.centre.shape, np.nan)

    def _along(self, move: Array) -> list[Array]:
        return [self._at(self.x + offset * move) for offset in _OFFSETS]

    def _one_by_one(self, step: Array, wanted: Array) -> list[Array]:
        points = np.full((len(_OFFSETS), self.x.size, self.centre.size), np.nan)
        for index in np.flatnonzero(wanted):
            move = np.zeros(self.x.shape)
            move.flat[index] = step.flat[index]
            points[:, index] = self._along(move)
        return list(points)

    def _rounding(self, step: Array | float) -> Array:
        return np.asarray((4 * _EPS * np.abs(self.centre) + 1e-300) / step)

    def _slope(self, points: Sequence[Array], step: Array | float) -> tuple[Array, Array, Array]:
        """The four-point slope, its doubt, and the change of slope across the point."""
        right, left, far_right, far_left = points
        near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
        bend = (right - 2 * self.centre + left) / step
        far_bend = (far_right - 2 * self.centre + far_left) / (2 * step)
        # On a smooth curve the far bend is twice the near one. At a kink the two are equal.
        doubt = np.abs(near - far) + np.abs(2 * bend - far_bend) + self._rounding(step)
        return (4 * near - far) / 3, doubt, bend

    @staticmethod
    def _beside(points: Sequence[Array], step: Array) -> tuple[Array, Array]:
        """The slopes to the right and to the left, which a jump at the point itself does not enter."""
        right, left, far_right, far_left = points
        return (far_right - right) / step, (left - far_left) / step

    def _refined(self, step: Array, slope: Array, doubt: Array, bend: Array) -> tuple[Array, Array, Array]:
        """Beside a pole the step is too long. A shorter one removes the doubt there, and not at a kink."""
        rough = doubt > 1e-5 * np.abs(slope) + 1e-9
        if not rough.any():
            return slope, doubt, bend
        step = step * _FINER
        fine_slope, fine_doubt, fine_bend = self._slope(self._along(step), step)
        better = rough & (fine_doubt < doubt / 16)
        return (
            np.where(better, fine_slope, slope),
            np.where(better, fine_doubt, doubt),
            np.where(better, fine_bend / _FINER, bend),
        )


def _holds_floats(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f"
