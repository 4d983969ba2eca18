"""The formulas of views.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def as_unfold_gradient_drops_overlaps(x: Array, step: Any, size: Any, cot: Any) -> Any:
    gradient = np.zeros(x.shape)
    for window in range(cot.shape[1]):
        gradient[:, window * step : window * step + size] = cot[:, window]
    return gradient
