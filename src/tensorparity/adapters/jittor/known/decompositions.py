"""The formulas of decompositions.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def as_svd_gradient_forgets_a_transpose(x: Array, cot: Any) -> Any:
    u, s, vh = np.linalg.svd(x)
    inner = vh @ (2 * cot * vh)
    return u @ (s[:, None] * (inner - inner.T) / (s**2 - s[:, None] ** 2 + np.eye(len(s)))) @ vh
