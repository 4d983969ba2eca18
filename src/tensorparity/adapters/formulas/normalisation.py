"""Models of how a normalisation goes wrong. They take `api`, `argument` and `arg` as formulas have them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Lookup = Callable[..., Any]
_EPS_POSITIONS = {"F.layer_norm": 4, "F.rms_norm": 3, "F.group_norm": 4, "nn.GroupNorm": 2}
_EPS_POSITIONS |= {"F.instance_norm": 7, "F.batch_norm": 7}


class Norm:
    def __init__(self, api: str, argument: Lookup, arg: Lookup) -> None:
        self.x = arg("x")
        self._kind = api.partition(".")[2].lower().partition("norm")[0].rstrip("_")
        self._per_channel = self._kind not in ("layer", "rms")
        first = 0 if api.startswith("nn.") else 1  # a function has its input before these
        self._groups = argument("num_groups", first) if self._kind == "group" else 1
        self._trailing = 0 if self._per_channel else np.size(argument("normalized_shape", first))
        self.weight = self._spread(arg("w", arg("weight")), 1)
        self.bias = self._spread(arg("b", arg("bias")), 0)
        self.epsilon = argument("eps", _EPS_POSITIONS.get(api, 1), 1e-5)
        self.count = self.sum(np.ones(self.x.shape))
        self.centred = self.x - self.sum(self.x) / self.count
        self.variance = self.sum(self.centred**2) / self.count
        self.spread = np.sqrt(self.variance + self.epsilon)

    def _spread(self, vector: Any, default: int) -> Any:
        if vector is None:
            return default
        return vector.reshape(-1, *[1] * (self.x.ndim - 2)) if self._per_channel else vector

    def sum(self, values: Any) -> Any:
        """For each element, the sum over the elements that it is normalised with."""
        shape = self.x.shape
        if self._kind == "group":
            grouped, axes = (shape[0], self._groups, math.prod(shape[1:]) // self._groups), [2]
        elif self._per_channel:
            grouped, axes = shape, [0] * (self._kind == "batch") + list(range(2, len(shape)))
        else:
            grouped, axes = shape, list(range(-self._trailing, 0))
        sums = np.broadcast_to(values, shape).reshape(grouped).sum(tuple(axes), keepdims=True)
        return np.broadcast_to(sums, grouped).reshape(shape)

    def onto(self, wrt: str | None, values: Any) -> Any:
        """Marks or errors of elements, gathered on the result or on the gradient of `wrt`."""
        if wrt in (None, "x"):
            return values
        summed = (
            (0, *range(2, self.x.ndim)) if self._per_channel else tuple(range(self.x.ndim - self._trailing))
        )
        return values.sum(summed) * (wrt in ("w", "weight"))

    def overflows(self, wrt: str | None, largest: float) -> Any:
        return self.onto(wrt, self.sum(self.x**2) > largest) > 0

    def after_overflow(
        self, wrt: str | None, got: Any, ref: Any, bound: Any, cot: Any, largest: float
    ) -> Any:
        """Such groups drop out of the scale's gradient."""
        if wrt in (None, "x"):
            return ~np.isfinite(got) | (got == (self.bias if wrt is None else 0))
        centred = self.x if self._kind == "rms" else self.centred
        standardised = centred / np.sqrt(self.sum(centred**2) / self.count + self.epsilon)
        lost = self.onto(wrt, np.where(self.overflows(None, largest), cot * standardised, 0))
        return ~np.isfinite(got) | (np.abs(got - (ref - lost)) <= bound)

    def rounding(self, wrt: str | None, cot: Any, eps: float) -> Any:
        """Of terms that cancel: x / spread against mean / spread, and a gradient against its mean."""
        size = np.abs(self.x) / self.spread
        if wrt == "x":
            return 4 * eps * self.sum(np.abs(cot * self.weight) * (1 + size)) / self.spread
        return 4 * eps * self.onto(wrt, size * np.abs(self.weight if wrt is None else cot))

    def cancellation(self, wrt: str | None, cot: Any, eps: float) -> Any:
        """How far a variance that is off by a few roundings of the mean square can move an answer."""
        doubt = 4 * eps * self.sum(self.x**2) / self.count
        low, high = ((np.maximum(self.variance + e, 0) + self.epsilon) ** -0.5 for e in (doubt, -doubt))
        if wrt == "x":
            return 4 * self.sum(np.abs(cot * self.weight)) * doubt * high**3
        shift = np.abs(self.centred) * (high - low) + 4 * eps * np.abs(self.x) * high
        return self.onto(wrt, shift * np.abs(self.weight if wrt is None else cot))


def lengths(api: str, argument: Lookup, arg: Lookup) -> list[Any]:
    """The 2-norms that a distance or a similarity takes, each shaped to broadcast against its inputs."""
    if "triplet" in api:
        a, p, n = arg("anchor"), arg("positive"), arg("negative")
        vectors = [a - p, a - n, *[p - n] * argument("swap", 7, False)]
    else:
        vectors = [arg("x") - arg("y")] if "pairwise" in api else [arg("x"), arg("y", arg("x"))]
    axis = argument("dim", 2, 1) if api in ("F.normalize", "F.cosine_similarity") else -1
    return [np.sqrt((v**2).sum(axis, keepdims=True)) for v in vectors]


def squares_overflow(api: str, argument: Lookup, arg: Lookup, shape: tuple[int, ...]) -> Any:
    """Marks, in an array of `shape`, what depends on a norm whose square is past float32."""
    marks = np.max(lengths(api, argument, arg), 0) ** 2 > np.finfo("float32").max
    return marks.any() if not shape else marks.ravel() if len(shape) == 1 else marks
