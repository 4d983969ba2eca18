"""Models of how a normalisation goes wrong. Each takes the case's id and `arg`, as formulas have them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

Argument = Callable[..., Any]
_AXES: dict[str, Any] = {"nn.BatchNorm1d": 0, "nn.BatchNorm2d": (0, 2, 3), "nn.InstanceNorm2d": (2, 3)}
_AXES |= {"F.instance_norm": 2, "F.batch_norm-training": (0, 2), "F.group_norm": (1, 2)}


class Norm:
    def __init__(self, case: str, arg: Argument) -> None:
        self.case, self.x = case, arg("x")
        self._trailing = len(arg("shape", (1,)))
        self._per_channel = "layer_norm" not in case and "rms_norm" not in case
        self.weight = self._spread(arg("w", arg("weight")), 1)
        self.bias = self._spread(arg("b", arg("bias")), 0)
        self.epsilon = 1e-3 if case.endswith("-eps") else (arg("options") or {}).get("eps", 1e-5)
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
        values = np.broadcast_to(values, self.x.shape)
        grouped = (
            values.reshape(len(values), 2, -1)
            if self.case in ("nn.GroupNorm", "F.group_norm-eps")
            else values
        )
        axes = _AXES.get(self.case, tuple(range(-self._trailing, 0)))
        return np.broadcast_to(grouped.sum(axes, keepdims=True), grouped.shape).reshape(self.x.shape)

    def onto(self, wrt: str | None, values: Any) -> Any:
        """Marks or errors of elements, gathered on the result or on the gradient of `wrt`."""
        if wrt in (None, "x"):
            return values
        summed = (0, *range(2, self.x.ndim)) if self._per_channel else tuple(range(self.x.ndim - 1))
        return values.sum(summed) * (wrt in ("w", "weight"))

    def overflows(self, wrt: str | None, largest: float) -> Any:
        return self.onto(wrt, self.sum(self.x**2) > largest) > 0

    def after_overflow(
        self, wrt: str | None, got: Any, ref: Any, bound: Any, cot: Any, largest: float
    ) -> Any:
        """Such groups drop out of the scale's gradient. No standardised value is past √count."""
        if wrt in (None, "x"):
            return ~np.isfinite(got) | (got == (self.bias if wrt is None else 0))
        lost = self.overflows(None, largest) * np.abs(cot) * np.sqrt(self.count)
        return ~np.isfinite(got) | (np.abs(got - ref) <= bound + self.onto(wrt, lost))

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


def lengths(case: str, arg: Argument) -> list[Any]:
    """The 2-norms that a distance or a similarity takes, each shaped to broadcast against its inputs."""
    if "triplet" in case:
        a, p, n = arg("anchor"), arg("positive"), arg("negative")
        vectors = [a - p, a - n, *[p - n] * case.endswith("swap")]
    else:
        vectors = [arg("x") - arg("y")] if "pairwise" in case else [arg("x"), arg("y", arg("x"))]
    return [np.sqrt((v**2).sum(0 if case.endswith("-dim") else 1, keepdims=True)) for v in vectors]


def squares_overflow(case: str, arg: Argument, shape: tuple[int, ...]) -> Any:
    """Marks, in an array of `shape`, what depends on a norm whose square is past float32."""
    marks = np.max(lengths(case, arg), 0) ** 2 > np.finfo("float32").max
    return marks.any() if not shape else marks.ravel() if len(shape) == 1 else marks
