"""The formulas of scans.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas.rounding import fits_a_gradient_in_log_space
from tensorparity.core.values import Array


def fits_prod_gradient_divides_the_product(
    got: Array, x: Array, dim: Any, ref: Array, bound: Array, tiny: float, eps: float, cot: Any
) -> Any:
    return np.abs(got - ref) <= bound + x.shape[dim] * tiny * eps / np.abs(x) * np.maximum(
        1, np.abs(cot).max()
    )
