"""The formulas of pointwise_ranges.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts, Inputs, Lookup
from tensorparity.adapters.formulas.quotients import fraction, kept
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


def is_subnormal(x: Any, tiny: float) -> Any:
    return (x != 0) & (np.abs(x) < tiny)


def as_gradient_term_leaves_the_range(
    unbroadcast: Lookup,
    facts: Facts,
    api: str,
    wrt: str | None,
    cot: Any,
    inputs: Inputs,
    dtype: str,
    argument: Lookup,
    ref: Array,
) -> Any:
    return unbroadcast(
        kept(facts, np.divide(*fraction(facts, api, wrt, cot, inputs, dtype, argument)), dtype), ref.shape
    )


def where_gradient_term_leaves_the_range(
    x: Array, wrt: str | None, unbroadcast: Lookup, facts: Facts, arg: Lookup, cast: Lookup, ref: Array
) -> Any:
    return (wrt == "x") & (
        unbroadcast((flushed(facts, arg("y", 0)) == 0) & np.isinf(cast(1 / x)), ref.shape) > 0
    )
