"""The formulas of arithmetic.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.core.values import Array


def as_gradient_factor_leaves_the_range(
    y: Array,
    x: Array,
    unbroadcast: Lookup,
    cot: Any,
    cast: Lookup,
    wrt: str | None,
    result: Array,
    ref: Array,
) -> Any:
    return unbroadcast(
        cot * y * cast(x ** (y - 1)) if wrt == "x" else cot * cast(result) * np.log(x), ref.shape
    )
