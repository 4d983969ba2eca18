"""The formulas of linear_algebra.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def fits_matmul_of_integers_uses_floats(got: Array, x: Array, y: Array, eps: float, dtype: str) -> Any:
    exact, room = (x * 1.0) @ (y * 1.0), 4 * eps * (np.abs(x * 1.0) @ np.abs(y * 1.0))
    return (np.abs(got - exact) <= room) | (
        (np.abs(exact) + room > np.iinfo(dtype).max) & (got == np.iinfo(dtype).min)
    )
