"""The formulas of cuda.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.core.values import Array


def fits_cuda_functions_are_float32(
    got: Array, x: Array, cast: Lookup, reference: Lookup, bound: Array, eps: float
) -> Any:
    narrow = cast(reference(x=cast(x, "float32")), "float32")
    return (
        (got == narrow)
        | (np.isnan(got) & np.isnan(narrow))
        | (np.abs(got - narrow) <= bound * 2.0**-23 / eps)
    )
