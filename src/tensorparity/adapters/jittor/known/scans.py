"""The formulas of scans.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.core.values import Array


def fits_cumprod_goes_through_logarithms(
    got: Array, x: Array, dim: Any, tiny: float, eps: float, cast: Lookup
) -> Any:
    logs = np.log(np.where(np.abs(x) < tiny, 0.0, x))
    model, room = (
        np.exp(logs.cumsum(dim)),
        2 * eps * (1 + np.abs(logs.cumsum(dim)).cumsum(dim) + np.abs(logs).cumsum(dim)),
    )
    return np.where(
        np.isnan(model),
        np.isnan(got),
        (got == cast(model, "float32")) | (np.abs(got - model) <= room * model + tiny),
    )
