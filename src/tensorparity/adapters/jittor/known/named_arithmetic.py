"""The formulas of named_arithmetic.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts, Lookup
from tensorparity.adapters.formulas.quotients import is_a_rough_remainder
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


def squares_overflow(*parts: Any) -> Any:
    return sum(part**2 for part in parts) > np.finfo("float32").max


def as_ignores_keywords(x: Array, y: Array, api: str, wrt: str | None, ref: Array) -> Any:
    sign = 1 if api.startswith("add") else -1
    return x + sign * y if wrt is None else 4 * ref


def fits_ignores_keywords(
    got: Array,
    x: Array,
    y: Array,
    wrt: str | None,
    cot: Any,
    cast: Lookup,
    facts: Facts,
    tiny: float,
    largest: float,
    unbroadcast: Lookup,
    ref: Array,
    eps: float,
) -> Any:
    top, bottom = (x, y) if wrt is None else (cot, y) if wrt == "x" else (-cot * x, cast(y * y))
    quotient = flushed(facts, top * 1.0) / flushed(facts, bottom * 1.0)
    extreme = (
        ~np.isfinite(cast(quotient, "float32")) | ~(np.abs(bottom) < 1 / tiny) | ~(np.abs(top) < largest)
    )
    model, room = (unbroadcast(part, ref.shape) for part in (quotient, 8 * eps * np.abs(quotient) + tiny))
    lost = unbroadcast(np.where(extreme & np.isfinite(quotient), np.abs(quotient), 0), ref.shape)
    is_spoilt = (unbroadcast(extreme, ref.shape) > 0) & (~np.isfinite(got) | (got == 0))
    return is_spoilt | np.isfinite(model) & (np.abs(got - model) <= room + lost)


def as_maximum_gives_ties_to_one_side_in_gradient(
    x: Array, y: Array, facts: Facts, api: str, unbroadcast: Lookup, cot: Any, wrt: str | None, ref: Array
) -> Any:
    wins = (
        (flushed(facts, x) > flushed(facts, y))
        if api.startswith("max")
        else (flushed(facts, x) < flushed(facts, y))
    )
    return unbroadcast(cot * (wins if wrt == "x" else ~wins), ref.shape)


def where_atan2_divides_in_gradient(
    x: Array, y: Array, facts: Facts, unbroadcast: Lookup, tiny: float, ref: Array
) -> Any:
    ratio = np.abs(x / flushed(facts, y))
    return (
        unbroadcast(
            ~(ratio < 1e18) | ~(np.abs(y) > 1e-18) | ~(np.abs(y) < 1e18) | (ratio < tiny) & (x != 0),
            ref.shape,
        )
        > 0
    )


def fits_atan2_divides_in_gradient(
    got: Array, x: Array, y: Array, unbroadcast: Lookup, cot: Any, ref: Array
) -> Any:
    return (
        ~np.isfinite(got)
        | (np.abs(got) > 1e27)
        | (np.abs(got) <= unbroadcast(np.abs(cot) / np.maximum(np.hypot(x, y), 1e-30), ref.shape))
    )


def where_atan2_divides(y: Array, x: Array, facts: Facts, cast: Lookup, tiny: float) -> Any:
    return (
        (flushed(facts, y) == 0)
        | (flushed(facts, x) == 0)
        | np.isinf(y)
        | ~np.isfinite(cast(x / y))
        | (np.abs(y) > 1 / tiny)
    )


def fits_atan2_divides(got: Array, x: Array) -> Any:
    return (
        np.isnan(got)
        | (np.abs(got) < 1e-7)
        | (np.abs(np.abs(got) - 3.140625) < 1e-6)
        | (np.abs(np.abs(got) - np.pi / 2) < 1e-3)
        | (np.abs(got - np.arctan(x * 1e30)) < 1e-6)
    )


def where_atan2_gradient_underflows(x: Array, y: Array, tiny: float) -> Any:
    return (
        np.minimum(np.abs(x), np.abs(y)) < 64 * tiny * np.maximum(np.abs(x), np.abs(y)) ** 2
    ) | squares_overflow(x, y)


def atan2_leaves_the_range(x: Array, y: Array, tiny: float) -> Any:
    short, long = np.minimum(np.abs(x), np.abs(y)), np.maximum(np.abs(x), np.abs(y))
    return (short < 64 * tiny * long) | squares_overflow(x, y) | (x * x + y * y < tiny)


def where_atan2_squares_leave_the_range(
    x: Array, y: Array, unbroadcast: Lookup, tiny: float, ref: Array
) -> Any:
    return unbroadcast(atan2_leaves_the_range(x, y, tiny), ref.shape) > 0


def fits_atan2_loses_a_term(
    got: Array,
    x: Array,
    y: Array,
    wrt: str,
    cot: Array,
    unbroadcast: Lookup,
    tiny: float,
    ref: Array,
    bound: Array,
) -> Any:
    terms = np.nan_to_num(cot * (y if wrt == "x" else -x) / (x * x + y * y))
    # A zero is not flushed, and loses nothing.
    lost = terms * (
        atan2_leaves_the_range(x, y, tiny) & (x != 0) & (y != 0)
        | squares_overflow(x, y)
        | (x * x + y * y < tiny)
    )
    return ~np.isfinite(got) | (np.abs(got - ref) <= bound + unbroadcast(np.abs(lost), ref.shape))


def where_products_overflow_before_their_factor(
    y: Array,
    z: Array,
    cot: Any,
    wrt: str | None,
    api: str,
    unbroadcast: Lookup,
    result: Array,
    largest: float,
    ref: Array,
) -> Any:
    sizes = (
        [np.abs(y * z), np.abs(y * cot) if wrt else 0]
        if "mul" in api
        else [z * z, (1 + np.abs(y)) / (z * z), np.abs(y * cot) / 4 if wrt == "z" else 0]
    )
    return unbroadcast(np.max(np.broadcast_arrays(*sizes), 0) + 0 * result > largest / 4, ref.shape) > 0
