"""The formulas of scans.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas.rounding import fits_a_gradient_in_log_space
from tensorparity.core.values import Array


def as_logcumsumexp_drops_nan(x: Array, dim: Any, largest: float) -> Any:
    total: Any = -largest
    totals = []
    for step in np.moveaxis(x, dim, 0):
        total = np.logaddexp(total, np.where(np.isnan(step), total, step))
        totals.append(total)
    return np.stack(totals, dim)
