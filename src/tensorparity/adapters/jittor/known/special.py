"""The formulas of special.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Inputs, Lookup
from tensorparity.core.values import Array


def is_subnormal(x: Any) -> Any:
    return (x != 0) & (np.abs(x) < np.finfo("float32").tiny)


def fits_logarithm_of_a_subnormal(got: Array, api: str, reference: Lookup, inputs: Inputs, eps: float) -> Any:
    name = "y" if api == "xlogy" else "x"
    model = reference(
        **{name: np.where(is_subnormal(inputs[name]), np.copysign(2.0**-150, inputs[name]), inputs[name])}
    )
    return ~np.isfinite(got) | (np.abs(got - model) <= 64 * eps * np.abs(model))
