"""Finding, counting and binning elements."""

import numpy as np

from tensorparity import EXACT, Domain, constant, indices, operation, tensor

NUMBERS = dict(dtypes=("float32", "int64"), gradient=False, tolerance=EXACT)
FEW_VALUES = Domain(-1, 2)


def runs(x):
    """The values of the runs of equal elements, each element's run, and the lengths. NaN equals nothing."""
    x = x.ravel()
    starts = np.append(True, x[1:] != x[:-1])[: x.size]
    inverse = np.cumsum(starts) - 1
    return x[starts], inverse, np.bincount(inverse)


def unique(x):
    values, inverse, counts = np.unique(x, return_inverse=True, return_counts=True)
    return values, inverse.reshape(x.shape), counts


def boundaries(x):
    return np.sort(np.round(x))  # whole numbers, which repeat and which the searched values can equal


def searchsorted(edges, x, right=False):
    side = "right" if right else "left"
    if edges.ndim == 1:
        return np.searchsorted(edges, x, side)
    return np.array([np.searchsorted(*row, side) for row in zip(edges, x, strict=True)], int).reshape(x.shape)


def histc(x, bins, low, high):
    return np.histogram(x[(x >= low) & (x <= high)], bins, (low, high))[0] * 1.0


operation("torch.unique(x)", lambda x: runs(np.sort(x))[0], x=tensor("n"), **NUMBERS, method=True)
operation(
    "torch.unique(x, return_inverse=True, return_counts=True)",
    unique,
    x=tensor("m n"),
    dtypes=("int64",),
    dtype="int64",
)
operation(
    "torch.unique(x, return_counts=True)",
    lambda x: unique(x)[::2],
    x=tensor("n"),
    dtypes=("int32",),
    dtype=(None, "int64"),
)
operation(
    "torch.unique(x, dim=0)", lambda x: np.unique(x, axis=0), x=tensor("n 2", FEW_VALUES), dtypes=("int32",)
)
operation(
    "torch.unique_consecutive(x, return_inverse=True, return_counts=True)",
    runs,
    x=tensor("n", FEW_VALUES),
    dtypes=("int64", "int32"),
    dtype=(None, "int64"),
    method=True,
)

POSITIONS = dict(x=tensor("m n"), dtypes=("float32", "bool", "int64"), dtype="int64", method=True)
operation("torch.nonzero(x)", np.argwhere, **POSITIONS, also=[dict(x=tensor("n"))])
operation("torch.nonzero(x, as_tuple=True)", np.nonzero, **POSITIONS | dict(dtypes=("bool",)))
operation("torch.argwhere(x)", np.argwhere, **POSITIONS | dict(dtypes=("float32",)))

SEARCH = dict(edges=tensor("k", then=boundaries), x=tensor("n"), **NUMBERS, dtype="int64")
BY_ROW = dict(edges=tensor("m k", then=boundaries), x=tensor("m n"))
operation("torch.searchsorted(edges, x)", lambda edges, x: searchsorted(edges, x), **SEARCH, also=[BY_ROW])
operation(
    "torch.searchsorted(edges, x, right=right)",
    searchsorted,
    **SEARCH | dict(dtypes=("float32",)),
    right=True,
)
operation(
    "torch.bucketize(x, edges)", lambda edges, x: searchsorted(edges, x), **SEARCH | dict(x=tensor("m n"))
)
OPEN_ENDED = SEARCH | dict(edges=constant([-np.inf, 0, 1, np.inf]), dtypes=("float32",))
operation(
    "torch.bucketize(x, edges, right=right)",
    searchsorted,
    **OPEN_ENDED,
    right=False,
    also=[dict(right=True)],
)

MEMBERS = dict(x=tensor("m n"), y=tensor("k", then=np.round), dtypes=("int64", "float32"))
operation("torch.isin(x, y)", np.isin, **MEMBERS, also=[dict(y=tensor("k 2", then=np.round))])
operation("torch.isin(x, y, invert=True)", lambda x, y: ~np.isin(x, y), **MEMBERS | dict(dtypes=("int64",)))

LABELS = indices("n", below="5")
operation(
    "torch.bincount(x)",
    np.bincount,
    x=LABELS,
    dtypes=("int64",),
    invalid=[dict(x=constant([1, -1], "int64"))],
    method=True,
)
operation(
    "torch.bincount(x, weights=weights, minlength=size)",
    lambda x, weights, size: np.bincount(x, weights, size),
    x=indices("n+1", below="5"),
    weights=tensor("n+1"),
    size=7,
    dtypes=("float32",),
    gradient=False,
)
operation(
    "torch.histc(x, bins, min=low, max=high)",
    histc,
    x=tensor("n"),
    bins=3,
    low=0,
    high=3,
    dtypes=("float32",),
    gradient=False,
    method=True,
)
