"""What rounding and overflow make of a formula that several frameworks share."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.normalisation import Norm
from tensorparity.adapters.formulas.rows import squared_lengths
from tensorparity.core.values import Array


def fits_a_rounded_gate(
    got: Array, x: Array, arg: Lookup, cot: Any, ref: Array, bound: Array, eps: float
) -> Any:
    value = np.abs(np.split(x, 2, arg("dim", -1))[0] * cot)
    return np.abs(got - ref) <= bound + np.concatenate([0 * value, eps * value], arg("dim", -1))


def where_terms_of_a_sum_overflow(x: Array, weight: Array, largest: float, bound: Array, eps: float) -> Any:
    return (
        np.abs(x).max(initial=0) * max(np.abs(weight).sum(), np.abs(x).size) > largest
        and bound / eps > largest / 4
    )


def fits_an_expanded_square(
    got: Array,
    x: Array,
    y: Array,
    cot: Any,
    eps: float,
    result: Array,
    wrt: str | None,
    ref: Array,
    bound: Array,
) -> Any:
    errors = np.abs(cot) * 4 * eps * squared_lengths(x, y) / result**2
    room = errors.sum(-1) if wrt == "x" else errors.reshape(-1, len(y)).sum(0)
    return np.abs(got - ref) <= bound + room[..., None]


def fits_a_gradient_in_log_space(
    got: Array, dim: Any, ref: Array, eps: float, result: Array, cot: Any
) -> Any:
    return ~(
        np.abs(got - ref)
        > np.expm1(2 * eps * np.abs(result).max(dim, keepdims=True)) * np.abs(cot).sum(dim, keepdims=True)
    )


def fits_layer_norm_epsilon_is_float32(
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
    shift = (norm.rounding(wrt, cot, 2.0**-24) + 2.0**-24 * np.abs(ref)) * norm.epsilon / norm.spread**2
    return np.abs(got - ref) <= bound + shift + norm.cancellation(wrt, cot, eps)
