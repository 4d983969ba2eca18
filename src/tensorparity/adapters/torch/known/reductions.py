"""The formulas of reductions.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.rows import like_rows
from tensorparity.core.values import Array


def fits_prod_gradient_divides_the_product(
    got: Array, x: Array, ref: Array, bound: Array, cot: Any, tiny: float, eps: float, arg: Lookup
) -> Any:
    growth = np.maximum(np.abs(x), 1).prod(arg("dim"), keepdims=True)
    return np.abs(got - ref) <= bound + np.abs(cot).max() * tiny * eps * growth / np.abs(x)
