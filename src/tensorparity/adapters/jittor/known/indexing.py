"""The formulas of indexing.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def in_row_one(shape: Any, index: Any) -> Any:
    """Where x[1, index] lands when a negative index is not wrapped."""
    return np.isin(np.arange(np.prod(shape)).reshape(shape), shape[1] + index)


def as_keeps_separated_indices_in_place_in_gradient(x: Array, rows: Array, columns: Array, cot: Any) -> Any:
    gradient = np.zeros(x.shape)
    index: Any = np.s_[:, rows, :, columns]
    np.add.at(gradient, index, cot.swapaxes(0, 1))
    return gradient
