"""Reductions, scans, statistics, sorting and searching."""

import numpy as np
from scipy import special

from tensorparity import EXACT, FLOORED, POSITIVE, SPREAD, Domain, constant, indices, mask, record, tensor

X, MATRIX, ROW = tensor("2 3 4"), tensor("3 4"), tensor("5")
WIDE = ("float32", "float64")
WITH_NAN = tensor("3 4", then=lambda x: np.where(np.eye(3, 4), np.nan, x), gradient=False)
NEAR_ONE = tensor("2 3 4", Domain(0.5, 1.5))
AXES = dict(dim=[1, -1, (0, 2)], refuses=lambda dim, keepdim: keepdim and dim is None)
ONE_AXIS = AXES | dict(dim=[1, -1])


def over_axes(name, function, x=X, spellings="method", **options):
    def reference(x, dim=None, keepdim=False):
        return function(x, axis=dim, keepdims=keepdim)

    record(f"torch.{name}", reference, x=x, spellings=spellings, **AXES | options)


def accumulating(name, function, x=X, **options):
    def reference(x, dim=None, keepdim=False, *, dtype=None):
        return function(x, axis=dim, keepdims=keepdim)

    record(f"torch.{name}", reference, x=x, dtype="float64", spellings="method", **AXES | options)


accumulating("sum", np.sum)
accumulating("mean", np.mean)
accumulating("prod", np.prod, NEAR_ONE, **ONE_AXIS)
accumulating("nansum", np.nansum, WITH_NAN, dim=[0, -1])
accumulating("nanmean", np.nanmean, WITH_NAN, dim=[0, -1])
over_axes("amax", np.max, spellings="method out", tolerance=EXACT)
over_axes("amin", np.min, spellings="method out", tolerance=EXACT)
over_axes("argmax", np.argmax, **ONE_AXIS)
over_axes("argmin", np.argmin, **ONE_AXIS)
over_axes("all", np.all, mask("2 3 4"), "method out", dtypes="float32")
over_axes("any", np.any, mask("2 3 4"), "method out", dtypes="float32")
record(
    "torch.logsumexp",
    lambda x, dim, keepdim=False: special.logsumexp(x, dim, keepdims=keepdim),
    x=X,
    dim=[1, -1, (0, 2)],
    spellings="method out",
    tolerance=FLOORED,
)
record(
    "torch.aminmax",
    lambda x, *, dim=None, keepdim=False: (x.min(dim, keepdims=keepdim), x.max(dim, keepdims=keepdim)),
    x=X,
    spellings="method",
    tolerance=EXACT,
    **ONE_AXIS,
)
record(
    "torch.count_nonzero",
    lambda x, dim=None: np.sum(x != 0, dim),
    x=tensor("2 3 4", then=np.trunc),
    dim=[1, (0, 2)],
    spellings="method",
)
record(
    "x.sum_to_size(...)",
    lambda x, *size: x.sum(tuple(i for i in range(3) if (1, 1, *size)[i - 3] == 1)).reshape(size),
    x=X,
    size=[(3, 1), (2, 1, 4)],
)


def spread(name, power, with_mean=False):
    def by_axes(x, dim=None, unbiased=True, keepdim=False, *, correction=None):
        ddof = int(unbiased) if correction is None else correction
        found = x.var(dim, ddof=ddof, keepdims=keepdim) ** power
        return (found, x.mean(dim, keepdims=keepdim)) if with_mean else found

    shared = dict(x=X, spellings="" if with_mean else "method", tolerance=SPREAD)
    record(
        f"torch.{name}",
        by_axes,
        dim=[1, (0, 2)],
        correction=[0, 2],
        refuses=lambda dim, unbiased, keepdim, correction, by_position: (
            (keepdim and dim is None)
            or (correction is not None and (not unbiased or "unbiased" in by_position))
        ),
        **shared,
    )
    record(
        f"torch.{name}",
        lambda x, unbiased: by_axes(x, None, unbiased),
        unbiased=[False, True],
        label="whole",
        dtypes="float32",
        views=False,
        **shared,
    )


spread("var", 1)
spread("std", 0.5)
spread("var_mean", 1, with_mean=True)
spread("std_mean", 0.5, with_mean=True)


def ranked(x, rank, dim, keepdim):
    """The element of that rank along an axis, and its place."""
    place = np.argsort(x, dim, kind="stable").take([rank], dim)
    found = np.take_along_axis(x, place, dim), place
    return found if keepdim else tuple(part.squeeze(dim) for part in found)


def picking(name, rank_among, x=X):
    def reference(x, dim=None, keepdim=False):
        if dim is None:
            return np.sort(x, None)[rank_among(np.sum(~np.isnan(x)))]
        return ranked(x, rank_among(np.sum(~np.isnan(x), dim).max()), dim, keepdim)

    record(f"torch.{name}", reference, x=x, spellings="method", tolerance=EXACT, **ONE_AXIS)


picking("max", lambda count: count - 1)
picking("min", lambda count: 0)
picking("median", lambda count: (count - 1) // 2)
picking("nanmedian", lambda count: (count - 1) // 2, WITH_NAN)


def ordered(x, dim=-1, descending=False, *, stable=False):
    order = np.argsort(-x if descending else x, dim, kind="stable")
    return np.take_along_axis(x, order, dim), order


def topk(x, k, dim=-1, largest=True, sorted=True):
    return tuple(part.take(range(k), dim) for part in ordered(x, dim, largest))


ORDERS = dict(x=X, dim=[0, 1], spellings="method", tolerance=EXACT)
# `stable` has an overload of its own, which takes the rest by keyword only.
UNSTABLE = dict(stable=[])
record("torch.sort", ordered, **ORDERS, **UNSTABLE)
record("torch.argsort", lambda x, dim=-1, descending=False: ordered(x, dim, descending)[1], **ORDERS)
record("torch.msort", lambda x: np.sort(x, 0), x=X, spellings="method out", tolerance=EXACT)
record("torch.topk", topk, k=[2, 1], refuses=lambda k, sorted: k > 1 and not sorted, **ORDERS)
record(
    "torch.kthvalue", lambda x, k, dim=-1, keepdim=False: ranked(x, k - 1, dim, keepdim), k=[2, 1], **ORDERS
)
record(
    "torch.mode(...)[0]",
    lambda x, dim=-1, keepdim=False: np.median(x, dim, keepdims=keepdim),
    x=constant([[1.0, 1.0, 2.0], [3.0, 1.0, 3.0], [3.0, 2.0, 2.0]]),
    dim=0,
    gradient=False,
    tolerance=EXACT,
)


def shares(interpolation):
    """All but `linear` jump at a rank, so their ranks are kept exact: else the side depends on a rounding."""
    if interpolation == "linear":
        return tensor("2", Domain(0.1, 0.9))
    return tensor("2", Domain(0.1, 0.9), gradient=False, then=lambda q: np.round(q * 64) / 64)


def quantiles(name, function, x):
    def reference(x, q, dim=None, keepdim=False, *, interpolation="linear"):
        return function(x, q, dim, method=interpolation, keepdims=keepdim)

    record(
        f"torch.{name}",
        reference,
        x=x,
        q=[0.375, shares],
        dim=1,
        interpolation=["lower", "higher", "midpoint", "nearest"],
        spellings="method out",
        dtypes=WIDE,
    )


quantiles("quantile", np.quantile, MATRIX)
quantiles("nanquantile", np.nanquantile, WITH_NAN)

SCANS = dict(dim=[1, -1, 0], spellings="method out")
record("torch.cumsum", lambda x, dim, *, dtype=None: x.cumsum(dim), x=X, dtype="float64", **SCANS)
record("torch.cumprod", lambda x, dim, *, dtype=None: x.cumprod(dim), x=NEAR_ONE, dtype="float64", **SCANS)
record("torch.logcumsumexp", lambda x, dim: np.logaddexp.accumulate(x, dim), x=X, tolerance=FLOORED, **SCANS)


def running(name, extreme):
    def reference(x, dim):
        best = extreme.accumulate(x, dim)
        places = np.where(x == best, np.indices(x.shape)[dim], 0)
        return best, np.maximum.accumulate(places, dim)

    record(f"torch.{name}", reference, x=X, dim=[1, -1], spellings="method", tolerance=EXACT)


running("cummax", np.maximum)
running("cummin", np.minimum)
record(
    "torch.diff",
    lambda x, n=1, dim=-1, prepend=None, append=None: np.diff(
        np.concatenate([part for part in (prepend, x, append) if part is not None], dim), n, dim
    ),
    x=tensor("3 3"),
    n=2,
    dim=0,
    prepend=tensor("3 3"),
    append=tensor("3 3"),
    spellings="method out",
)


def areas(name, total):
    def function(heights, places=None, dx=1.0, axis=-1):
        heights = np.moveaxis(heights, axis, -1)
        strips = (heights[..., 1:] + heights[..., :-1]) / 2 * (dx if places is None else np.diff(places))
        return total(np.moveaxis(strips, -1, axis), axis)

    # The heights come first, and PyTorch calls them `y`.
    record(
        f"torch.{name}",
        lambda heights, /, *, dx=1.0, dim=-1: function(heights, dx=dx, axis=dim),
        heights=MATRIX,
        dx=0.25,
        dim=0,
    )
    record(
        f"torch.{name}",
        lambda heights, places, /: function(heights, places),
        heights=MATRIX,
        places=[tensor("4"), MATRIX],
        label="places",
        dtypes="float32",
        views=False,
    )


areas("trapezoid", np.sum)
areas("trapz", np.sum)
areas("cumulative_trapezoid", np.cumsum)
record(
    "torch.cov",
    lambda x, *, correction=1, fweights=None, aweights=None: np.cov(
        x, ddof=correction, fweights=fweights, aweights=aweights
    ),
    x=MATRIX,
    correction=0,
    fweights=constant([1, 3, 2, 1], "int64"),
    aweights=tensor("4", Domain(0.5, 2)),
    spellings="method",
    tolerance=SPREAD,
)
record(
    "torch.corrcoef",
    lambda x: np.corrcoef(x),
    x=MATRIX,
    spellings="method",
    tolerance=SPREAD,
    gradient=FLOORED,
)

REPEATS = constant([[2.0, 2.0, 1.0, 2.0], [3.0, 3.0, 1.0, 3.0]])


def with_extras(values, inverse, counts, return_inverse, return_counts):
    extras = [inverse] * return_inverse + [counts] * return_counts
    return (values, *extras) if extras else values


def unique(x, sorted=True, return_inverse=False, return_counts=False, dim=None):
    values, inverse, counts = np.unique(x, False, True, True, dim)
    inverse = inverse.reshape(x.shape if dim is None else -1)
    return with_extras(values, inverse, counts, return_inverse, return_counts)


def unique_consecutive(x, return_inverse=False, return_counts=False, dim=None):
    rows = x.reshape(-1, 1) if dim is None else np.moveaxis(x, dim, 0)
    starts = np.r_[True, (rows[1:] != rows[:-1]).any(1)]
    values = rows[starts, 0] if dim is None else np.moveaxis(rows[starts], 0, dim)
    inverse = starts.cumsum() - 1
    counts = np.bincount(inverse)
    return with_extras(
        values, inverse.reshape(x.shape if dim is None else -1), counts, return_inverse, return_counts
    )


SETS = dict(x=REPEATS, dim=1, spellings="method", gradient=False, tolerance=EXACT)
record("torch.unique", unique, **SETS)
record("torch.unique_consecutive", unique_consecutive, **SETS)
SPARSE = tensor("3 4", then=np.trunc)
record(
    "torch.nonzero",
    lambda x, *, as_tuple=False: np.nonzero(x) if as_tuple else np.argwhere(x),
    x=SPARSE,
    spellings="method out",
)
record("torch.argwhere", lambda x: np.argwhere(x), x=SPARSE, spellings="method")
record(
    "torch.nonzero_static",
    lambda x, *, size, fill_value=-1: np.r_[np.argwhere(x), np.full((size, 2), fill_value)][:size],
    x=SPARSE,
    size=[14, 2],
    fill_value=7,
    spellings="method",
)

STEPS, PROBES = constant([-1.0, 0.5, 0.5, 2.0]), constant([[0.5, -3.0, 2.0], [1.0, -1.0, 4.0]])
PLACES = dict(result=lambda out_int32: "int32" if out_int32 else "int64", spellings="out")
record(
    "torch.searchsorted",
    lambda sorted_sequence, x, *, out_int32=False, right=False, side=None, sorter=None: np.searchsorted(
        sorted_sequence, x, side or ("right" if right else "left"), sorter
    ),
    sorted_sequence=lambda sorter: STEPS if sorter is None else constant([2.0, 0.5, -1.0, 0.5]),
    x=PROBES,
    out_int32=[True, False],
    side="right",
    sorter=constant([2, 1, 3, 0], "int64"),
    **PLACES,
)
record(
    "torch.bucketize",
    lambda x, boundaries, *, out_int32=False, right=False: np.searchsorted(
        boundaries, x, "right" if right else "left"
    ),
    x=PROBES,
    boundaries=STEPS,
    **PLACES,
)
record(
    "torch.isin",
    lambda elements, test_elements, *, assume_unique=False, invert=False: np.isin(
        elements, test_elements, invert=invert
    ),
    elements=PROBES,
    test_elements=constant([-1.0, 2.0, 7.0]),
)
record(
    "torch.bincount",
    lambda x, weights=None, minlength=0: np.bincount(x, weights, minlength),
    x=indices("5", below="4"),
    weights=tensor("5", gradient=False),
    minlength=6,
    spellings="method",
    dtypes="float32",
)
record(
    "torch.histc",
    lambda x, bins=100, min=0, max=0: np.histogram(x, bins, None if min == max else (min, max))[0] * 1.0,
    x=ROW,
    bins=4,
    min=-2,
    max=3,
    always="bins",
    spellings="method out",
    gradient=False,
    tolerance=EXACT,
)
record(
    "torch.histogram",
    lambda x, bins, *, range=None, weight=None, density=False: tuple(
        part * 1.0 for part in np.histogram(x, bins, range, density, weight)
    ),
    x=ROW,
    bins=4,
    range=(-2.0, 6.0),
    weight=tensor("5", POSITIVE),
    spellings="method",
    gradient=False,
    dtypes=WIDE,
)
