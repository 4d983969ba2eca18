"""Gradients at the kinks where PyTorch 2.14 changed its choice."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tensorparity.adapters.formulas import Facts, Inputs, Lookup
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


class Kink(NamedTuple):
    distance: Any  # positive on the side where the gradient flows
    slope: Any  # on that side
    share_before: float = 1  # of the slope, at the kink itself
    share_after: float = 0


def _selection(api: str, argument: Lookup, varied: Array, facts: Facts, dtype: str) -> Kink:
    x = argument("input", 0)
    low, high = (argument("min", 1), argument("max", 2)) if api in ("clamp", "clip") else (None, None)
    if api in ("clamp_min", "fmax"):
        low = argument("min", 1, argument("other"))
    if api in ("clamp_max", "fmin"):
        high = argument("max", 1, argument("other"))
    has_tensor_bound = isinstance(low, np.ndarray) or isinstance(high, np.ndarray)
    operands = x, -np.inf if low is None else low, np.inf if high is None else high
    read, low, high = (flushed(facts, np.asarray(operand, float), dtype) for operand in operands)
    inside = np.minimum(*(np.where(a == b, 0, a - b) for a, b in ((read, low), (high, read))))
    return Kink(inside, 1, 1, 0.5 * has_tensor_bound) if varied is x else Kink(-inside, 1, 0, 0.5)


def _ranking(argument: Lookup, varied: Array) -> Kink:
    first, second, sign = (argument(name, i) for i, name in enumerate(("input1", "input2", "target")))
    slope = -sign if varied is first else sign if varied is second else second - first
    return Kink(sign * (second - first) + argument("margin", 3, 0), slope)


def _triplet(argument: Lookup, varied: Array) -> Kink:
    anchor, positive, negative = (argument(n, i) for i, n in enumerate(("anchor", "positive", "negative")))
    gaps = anchor - positive + 1e-6, anchor - negative + 1e-6
    near, far = (np.linalg.norm(gap, axis=-1, keepdims=True) for gap in gaps)
    pull, push = gaps[0] / near, gaps[1] / far
    slope = pull - push if varied is anchor else -pull if varied is positive else push
    return Kink(argument("margin", 3, 1) + near - far, slope)


class KinkGradient:
    """That of one input, on either side of the change."""

    def __init__(
        self, api: str, argument: Lookup, varied: Array, cot: Array, facts: Facts, dtype: str
    ) -> None:
        if api.endswith("_loss"):
            kink = (_triplet if "triplet" in api else _ranking)(argument, varied)
            cot = cot / (kink.distance.size if argument("reduction", None, "mean") == "mean" else 1)
        else:
            kink = _selection(api, argument, varied, facts, dtype)
        slope = cot * kink.slope
        self.at_kink = np.broadcast_to(kink.distance == 0, np.shape(slope))
        self.before = slope * np.heaviside(kink.distance, kink.share_before)
        self.after = slope * np.heaviside(kink.distance, kink.share_after)


def _formula(part: str) -> Callable[..., Any]:
    def read(
        api: str,
        argument: Lookup,
        inputs: Inputs,
        wrt: str,
        cot: Array,
        facts: Facts,
        dtype: str,
        unbroadcast: Lookup,
    ) -> Any:
        gradient = KinkGradient(api, argument, inputs[wrt], cot, facts, dtype)
        return unbroadcast(getattr(gradient, part), inputs[wrt].shape)

    return read


where_at_a_kink = _formula("at_kink")
as_pytorch_2_13 = _formula("before")
as_pytorch_2_14 = _formula("after")
