"""The formulas of decompositions.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.core.values import Array


def eigenvalue_gradient(x: Any, weights: Any) -> Any:
    vectors = np.linalg.eigh(x)[1]
    return vectors * weights[:, None, :] @ vectors.swapaxes(1, 2)


def fits_eigenvalue_gradients_mix_the_batch(
    got: Array, x: Array, argument: Lookup, eps: float, cot: Any
) -> Any:
    values, vectors = np.linalg.eigh(x, argument("UPLO", 1, "L"))
    # Close eigenvalues blur their vectors.
    room = 64 * eps * np.abs(values).max() / np.diff(values).min(initial=np.abs(values).max())
    # Each element of an eigenvector is weighted by its eigenvalue's incoming gradient, but of any matrix.
    misfit = np.abs((got @ vectors)[..., None] - vectors[..., None] * cot.T).min(-1)
    return (misfit < room).all(-1, keepdims=True)
