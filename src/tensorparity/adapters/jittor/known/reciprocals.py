"""The formulas of reciprocals.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.quotients import estimate_fails, estimated, fraction
from tensorparity.core.values import Array


def where_divides_by_a_reciprocal(
    y: Array, x: Array, wrt: str | None, api: str, unbroadcast: Lookup, tiny: float, ref: Array
) -> Any:
    divisor = y * y if wrt == "y" and api != "Tensor.__mod__" else y
    return unbroadcast(np.abs(divisor + 0 * x) < tiny, ref.shape) > 0
