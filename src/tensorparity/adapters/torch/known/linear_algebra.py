"""Formulas for linear_algebra.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def where_the_eighth_degree_is_chosen(x: Array, dtype: str) -> Any:
    low, high = (3.397e-4, 4.992e-2) if dtype == "float64" else (5.116e-2, 0.5801)
    return x.size == x.shape[-1] ** 2 and low < np.abs(x).sum(-2).max() < high


def with_a_wrong_coefficient(x: Array, ref: Array) -> Any:
    """In the eighth-degree scheme of Bader, Blanes and Casas, the last coefficient is a third short."""
    root, square = np.sqrt(177), x @ x
    quartic = square @ (x + square / 4) * (1 + root) / 132
    return ref - (89 - root) / 2240 / 3 * (2 / 3 * square + quartic) @ quartic
