"""The formulas of summaries.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def where_logsumexp_is_not_shifted_in_gradient(x: Array, dim: Any, dtype: str) -> Any:
    return np.abs(np.logaddexp.reduce(x, dim, keepdims=True)) > -np.log(
        np.finfo("float64" if dtype == "float64" else "float32").tiny
    )
