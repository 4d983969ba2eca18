"""The formulas of norms.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.rounding import fits_an_expanded_square
from tensorparity.adapters.formulas.rows import of_input, rows, squared_lengths
from tensorparity.core.values import Array


def as_norm_gradient_has_an_epsilon(x: Array, api: str, arg: Lookup, result: Array, cot: Any) -> Any:
    norm, weight = (rows(values, x, api, arg("dim")) for values in (result, cot))
    power = arg("ord", 2) - 1
    return weight * np.sign(x) * np.abs(x) ** power / (norm**power + float(np.float32(1e-12)))
