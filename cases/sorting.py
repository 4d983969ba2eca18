"""Sorting, and picking by rank. NaN counts as larger than every number.

PyTorch does not say which of several equal elements an index points at, unless the sort is stable. So indices
and gradients are compared on untied values, and a property is checked on all others.
"""

import numpy as np

from tensorparity import EXACT, operation, tensor

FLOAT32 = ("float32",)


def untie(x):
    return x + np.argsort(np.argsort(x, None)).reshape(x.shape) / 256


def order(x, dim=-1, descending=False):
    if not descending:
        return np.argsort(x, dim, kind="stable")
    return x.shape[dim] - 1 - np.flip(np.argsort(np.flip(x, dim), dim, kind="stable"), dim)


def sort(x, dim=-1, descending=False):
    indices = order(x, dim, descending)
    return np.take_along_axis(x, indices, dim), indices


def topk(x, k, dim=-1, largest=True):
    if k > x.shape[dim]:
        raise IndexError("k is out of range")
    return tuple(np.take(part, np.arange(k), dim) for part in sort(x, dim, largest))


def kthvalue(x, k, dim=-1, keepdim=False):
    if not 0 < k <= x.shape[dim]:
        raise IndexError("k is out of range")
    return tuple(np.take(part, [k - 1] if keepdim else k - 1, dim) for part in sort(x, dim))


def median_along(x, dim, keepdim=False):
    return kthvalue(x, (x.shape[dim] + 1) // 2, dim, keepdim)


def median(x):
    return np.float64(np.nan) if np.isnan(x).any() or not x.size else median_along(x.ravel(), 0)[0]


def quantile(x, q, dim):
    if not x.size:
        raise ValueError("there is no quantile of no elements")
    return np.quantile(x, q, dim)


def points_at(values, indices, x, expected):
    assert np.array_equal(values, expected, equal_nan=True), "the values are wrong"
    assert ((indices >= 0) & (indices < x.shape[-1])).all(), "an index is out of range"
    assert np.array_equal(np.take_along_axis(x, indices, -1), values, equal_nan=True), "the indices are wrong"
    assert np.diff(np.sort(indices)).all(), "an index repeats"


def is_sorted(result, x):
    points_at(*result, x, np.sort(x))


def is_top(result, x, k):
    points_at(*result, x, np.sort(x)[:, ::-1][:, :k])


def is_kth(result, x, k):
    points_at(*(part[:, None] for part in result), x, np.sort(x)[:, k - 1 : k])


def is_median(result, x):
    middle = np.where(np.isnan(x).any(1), np.nan, np.sort(x)[:, (x.shape[1] - 1) // 2])
    points_at(*(part.reshape(-1, 1) for part in result), x, middle[:, None])


PAIR = dict(tolerance=EXACT, dtype=(None, "int64"), method=True)
UNTIED = dict(x=tensor("m n", then=untie), dtypes=FLOAT32)
TIED = dict(x=tensor("m n"), dtypes=("float32", "int64"), dtype=(None, "int64"))
STABLE = dict(
    x=tensor("m n"), dim=1, descending=True, also=[dict(dim=-2, descending=False)], invalid=[dict(dim=2)]
)

operation("torch.sort(x)", lambda x: sort(x), **UNTIED, **PAIR)
operation("torch.sort(x)", lambda x: sort(x), name="sort-ties", **TIED, check=is_sorted)
operation(
    "torch.sort(x, dim=dim, descending=descending, stable=True)",
    sort,
    **STABLE,
    **PAIR,
    dtypes=("float32", "int32"),
)
operation("torch.argsort(x)", lambda x: order(x), **UNTIED, method=True)
operation("torch.argsort(x, dim=dim, descending=descending, stable=True)", order, **STABLE, dtypes=FLOAT32)
operation("torch.msort(x)", lambda x: np.sort(x, 0), **UNTIED, tolerance=EXACT)

operation("torch.topk(x, k)", lambda x, k: topk(x, k), **UNTIED, **PAIR, k=1, invalid=[dict(k=4)])
operation(
    "torch.topk(x, k, dim=dim, largest=largest)",
    topk,
    **PAIR,
    dtypes=FLOAT32,
    x=tensor("m+1 n+1", then=untie),
    k=2,
    dim=0,
    largest=False,
    also=[dict(dim=-1, largest=True), dict(k=0)],
)
operation(
    "torch.topk(x, k)",
    lambda x, k: topk(x, k),
    name="topk-ties",
    **TIED | dict(x=tensor("m n+2")),
    k=3,
    check=is_top,
)
operation(
    "torch.kthvalue(x, k, dim, keepdim)",
    kthvalue,
    **PAIR,
    dtypes=FLOAT32,
    x=tensor("m+1 n+1", then=untie),
    k=2,
    dim=1,
    keepdim=False,
    also=[dict(dim=0, keepdim=True)],
    invalid=[dict(k=5)],
)
operation(
    "torch.kthvalue(x, k)", lambda x, k: kthvalue(x, k), name="kthvalue-ties", **TIED, k=1, check=is_kth
)

operation("torch.median(x)", median, **UNTIED, tolerance=EXACT, method=True)
operation(
    "torch.median(x)",
    median,
    name="median-ties",
    x=tensor("n"),
    dtypes=FLOAT32,
    tolerance=EXACT,
    gradient=False,
)
operation(
    "torch.median(x, dim)",
    lambda x, dim: median_along(x, dim),
    name="median-dim",
    **UNTIED,
    **PAIR,
    dim=1,
    also=[dict(dim=0)],
    invalid=[dict(dim=2)],
)
operation(
    "torch.median(x, dim=dim, keepdim=keepdim)", median_along, **TIED, dim=1, keepdim=True, check=is_median
)
operation(
    "torch.quantile(x, q, dim=dim)",
    quantile,
    **UNTIED,
    q=0.375,
    dim=1,
    also=[dict(q=1.0, dim=0)],
    method=True,
)
