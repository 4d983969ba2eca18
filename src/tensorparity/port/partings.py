"""Whether two models part at a place, by more than rounding can explain."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from tensorparity.audit.wording import worst_element
from tensorparity.case.values import Array, widen
from tensorparity.judge import noise

# One float64 run is one sample of the noise, and another order of summation can be many times worse.
NOISE_FACTOR = 64
# Optimizers hold constants such as 1 - 0.999 in float32, which alone moves an update by 400 epsilons.
UPDATE_EPSILONS = 1024


@dataclass
class Parting:
    target: str
    step: int
    place: str
    detail: str
    gap: float | None = None
    noise: float | None = None
    known: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        size = [f"gap {self.gap:.2g}, rounding noise {self.noise:.2g}"] if self.gap is not None else []
        lines = "\n".join([self.detail, *size, *self.advice]).replace("\n", "\n  ")
        return f"{self.target} parts at the {self.place}, in step {self.step}:\n  {lines}"


Gap = tuple[str, float | None, float | None]


@np.errstate(all="ignore")
def value_gap(got: Array, expected: Array, wide: Array | None) -> Gap | None:
    if {got.shape, expected.shape} == {(), (1,)}:  # Jittor has no rank 0
        got = got.reshape(expected.shape)
    if got.shape != expected.shape:
        return f"it has the shape {got.shape} where {expected.shape} is right", None, None
    if (got.dtype.kind in "fc") != (expected.dtype.kind in "fc") or (
        got.dtype.kind in "fc" and got.dtype != expected.dtype
    ):
        return f"it has the dtype {got.dtype} where {expected.dtype} is right", None, None
    if expected.dtype.kind not in "fc":
        return _beyond(got, expected, np.zeros(()), np.zeros(()))
    precise = widen(expected) if wide is None or wide.shape != expected.shape else wide
    measured = noise.noise(expected, precise)
    rounding = measured + np.finfo(expected.dtype).eps * (np.abs(precise) + noise.typical(precise))
    return _beyond(got, expected, min(NOISE_FACTOR, _coarse(expected)) * rounding, rounding)


def update_gap(got: Array, expected: Array, wide: Array | None, before: Array) -> Gap | None:
    """A weight's rounding must not hide its update, which is far smaller."""
    eps, update = np.finfo(expected.dtype).eps, widen(expected) - before
    rounding = eps * np.abs(widen(expected)) + noise.own_error(expected, expected if wide is None else wide)
    room = min(UPDATE_EPSILONS, _coarse(expected)) * eps * (np.abs(update) + noise.typical(update))
    return _beyond(got.reshape(expected.shape), expected, 4 * rounding + room, rounding)


def _coarse(values: Array) -> float:
    """In half precision the usual factors would excuse errors of several percent."""
    return 8 if values.dtype.itemsize < 4 else np.inf


def _beyond(got: Array, expected: Array, allowed: Array, rounding: Array) -> Gap | None:
    gaps = np.asarray(np.abs(widen(got) - widen(expected)))
    close = (gaps <= allowed) & np.isfinite(expected)
    wrong = np.asarray(~(close | (got == expected) | ((got != got) & (expected != expected))))
    if not wrong.any():
        return None
    index = np.argmax(np.where(wrong, np.nan_to_num(gaps, nan=np.inf), -1))
    noise_there = np.broadcast_to(rounding, gaps.shape).flat[index]
    return f"it {worst_element(got, expected, wrong)}", float(gaps.flat[index]), float(noise_there)
