"""Reductions, whole and along an axis."""

import numpy as np

from tensorparity import (
    ALL,
    EXACT,
    NUMBERS,
    SCALED,
    SPREAD,
    binary,
    operation,
    promotes_integers,
    reduction,
    tensor,
)
from tensorparity.case.cancellation import deviating


def count(x, axis):
    return x.size if axis is None else np.prod(np.take(x.shape, axis))


def mean(x, axis, keepdims):
    return x.sum(axis, keepdims=keepdims) / np.float64(count(x, axis))


def var(x, axis, keepdims, correction=1):
    squares = (x - mean(x, axis, True)) ** 2
    return squares.sum(axis, keepdims=keepdims) / np.float64(max(count(x, axis) - correction, 0))


def std(x, axis, keepdims, correction=1):
    return np.sqrt(var(x, axis, keepdims, correction))


def with_indices(extreme, where):
    return lambda x, **axes: (extreme(x, **axes), where(x, **axes))


reduction("torch.sum", np.sum, dtypes=ALL, dtype=promotes_integers, several_dims=True, accumulates=True)
reduction("torch.prod", np.prod, dtypes=ALL, dtype=promotes_integers)
reduction("torch.mean", mean, several_dims=True, accumulates=True)
reduction("torch.var", var, several_dims=True, gradient=SCALED.with_terms(deviating()), accumulates=True)
reduction(
    "torch.std", std, several_dims=True, gradient=SPREAD.with_terms(deviating(root=True)), accumulates=True
)

ROWS = dict(x=tensor("m n"), dim=1, dtypes=("float32",))
operation("torch.sum(x, dim, dtype=torch.float64)", np.sum, **ROWS, dtype="float64")
BIASED = ROWS | dict(gradient=SCALED.with_terms(deviating(correction=0)))
operation("torch.var(x, dim, unbiased=False)", lambda x, dim: var(x, dim, False, 0), **BIASED)
operation("torch.var(x, dim, correction=0)", lambda x, dim: var(x, dim, False, 0), **BIASED)
operation(
    "torch.std(x, dim, unbiased=False)",
    lambda x, dim: std(x, dim, False, 0),
    **ROWS,
    gradient=SPREAD.with_terms(deviating(root=True, correction=0)),
)

SELECTS = dict(dtypes=ALL, tolerance=EXACT, along_dtype=(None, "int64"))
MIRRORED = dict(dtypes=("float32", "int64"))  # the other dtypes take the same paths as in max
reduction("torch.max", np.max, along=with_indices(np.max, np.argmax), **SELECTS)
reduction("torch.min", np.min, along=with_indices(np.min, np.argmin), **SELECTS | MIRRORED)
binary("torch.max(x, y)", np.maximum, name="max-other", dtypes=("float32",), tolerance=EXACT)
binary("torch.min(x, y)", np.minimum, name="min-other", **MIRRORED, tolerance=EXACT)
reduction("torch.argmax", np.argmax, dtypes=NUMBERS, dtype="int64")
reduction("torch.argmin", np.argmin, **MIRRORED, dtype="int64")
