"""The formulas of reductions.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts, Lookup
from tensorparity.adapters.formulas.rows import count, deviations, like_rows, squares, variance
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


def fits_max_drops_nan(got: Array, x: Array, largest: float, dtype: str) -> Any:
    return np.isin(got, x) | (
        np.abs(got) >= min(largest, 32768) if dtype == "float16" else np.abs(got) == largest
    )


def as_prod_gradient_divides_the_product(
    x: Array, facts: Facts, cast: Lookup, cot: Any, dtype: str, arg: Lookup
) -> Any:
    held = flushed(facts, x, dtype)
    product = cast(held.prod(arg("dim"))).reshape(cot.shape)
    return like_rows(flushed(facts, cast(cot * product), dtype), x, arg("dim")) / held


def as_std_has_a_floor_in_gradient(x: Array, cot: Any, arg: Lookup, cast: Lookup) -> Any:
    return (
        like_rows(cot, x, arg("dim"))
        * deviations(x, arg("dim"))
        / (count(x, arg("dim")) - 1)
        / cast(1e-6) ** 0.5
    )
