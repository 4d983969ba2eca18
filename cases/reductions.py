"""Reductions, whole and along an axis."""

import numpy as np

from tensorparity import ALL, EXACT, NUMBERS, SPREAD, promotes_integers, reduction


def count(x, axis):
    return x.size if axis is None else np.prod(np.take(x.shape, axis))


def mean(x, axis, keepdims):
    return x.sum(axis, keepdims=keepdims) / np.float64(count(x, axis))


def var(x, axis, keepdims):
    squares = (x - mean(x, axis, True)) ** 2
    return squares.sum(axis, keepdims=keepdims) / np.float64(max(count(x, axis) - 1, 0))


def std(x, axis, keepdims):
    return np.sqrt(var(x, axis, keepdims))


def with_indices(extreme, where):
    return lambda x, **axes: (extreme(x, **axes), where(x, **axes))


reduction("torch.sum", np.sum, dtypes=ALL, dtype=promotes_integers, several_dims=True, accumulates=True)
reduction("torch.prod", np.prod, dtypes=ALL, dtype=promotes_integers)
reduction("torch.mean", mean, several_dims=True, accumulates=True)
reduction("torch.var", var, several_dims=True, accumulates=True)
reduction("torch.std", std, several_dims=True, gradient=SPREAD, accumulates=True)

SELECTS = dict(dtypes=ALL, tolerance=EXACT, along_dtype=(None, "int64"))
reduction("torch.max", np.max, along=with_indices(np.max, np.argmax), **SELECTS)
reduction("torch.min", np.min, along=with_indices(np.min, np.argmin), **SELECTS)
reduction("torch.argmax", np.argmax, dtypes=NUMBERS, dtype="int64")
reduction("torch.argmin", np.argmin, dtypes=NUMBERS, dtype="int64")
