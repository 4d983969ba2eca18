"""More reductions: of truth values, of extremes, past NaN, and two at once."""

import numpy as np

from tensorparity import EXACT, FLOORED, SCALED, SPREAD, operation, reduction, tensor
from tensorparity.case.cancellation import deviating

FLOAT32 = ("float32",)


def along(api, reference, **options):
    """One case, with keywords. The reference takes `(x, axis=, keepdims=)`."""
    operation(
        f"{api}(x, dim=dim, keepdim=keepdim)",
        lambda x, dim, keepdim: reference(x, axis=dim, keepdims=keepdim),
        **dict(x=tensor("m n"), dim=-1, keepdim=True, invalid=[dict(dim=2)], dtypes=FLOAT32, method=True)
        | dict(also=[dict(dim=0, keepdim=False)])
        | options,
    )


def whole(api, reference, **options):
    operation(f"{api}(x)", reference, x=tensor("m n"), **dict(dtypes=FLOAT32, method=True) | options)


def nanmean(x, axis=None, keepdims=False):
    return np.nansum(x, axis, keepdims=keepdims) / np.sum(~np.isnan(x), axis, keepdims=keepdims)


def logsumexp(x, axis, keepdims=False):
    return np.logaddexp.reduce(x, axis, keepdims=keepdims)


def var_mean(x, axis=None, keepdims=False):
    count = np.float64(x.size if axis is None else x.shape[axis])
    squares = (x - x.sum(axis, keepdims=True) / count) ** 2
    return squares.sum(axis, keepdims=keepdims) / max(count - 1, 0), x.sum(axis, keepdims=keepdims) / count


def std_mean(x, **axes):
    variance, mean = var_mean(x, **axes)
    return np.sqrt(variance), mean


reduction("torch.all", np.all, dtypes=("bool", "float32", "int64"))
reduction("torch.any", np.any, dtypes=("bool", "float32", "int64"))

SEVERAL = [dict(dim=0, keepdim=False), dict(x=tensor("a b n"), dim=(0, 2))]
along("torch.amax", np.max, also=SEVERAL, tolerance=EXACT)
along("torch.amin", np.min, tolerance=EXACT)
whole("torch.amax", np.max, tolerance=EXACT)
whole("torch.aminmax", lambda x: (x.min(), x.max()), tolerance=EXACT)
along("torch.aminmax", lambda x, **axes: (x.min(**axes), x.max(**axes)), tolerance=EXACT, also=[])

operation("torch.logsumexp(x, dim)", logsumexp, x=tensor("n"), dim=0, tolerance=FLOORED, method=True)
along("torch.logsumexp", logsumexp, tolerance=FLOORED)

whole("torch.nansum", np.nansum)
along("torch.nansum", np.nansum)
whole("torch.nanmean", lambda x: nanmean(x))
along("torch.nanmean", nanmean)
whole("torch.count_nonzero", lambda x: np.sum(x != 0), dtypes=("float32", "bool"), dtype="int64")
operation("torch.count_nonzero(x, dim=dim)", np.count_nonzero, x=tensor("m n"), dim=1, dtypes=FLOAT32)

whole("torch.var_mean", lambda x: var_mean(x), gradient=SCALED.with_terms(deviating()), method=False)
along("torch.var_mean", var_mean, gradient=SCALED.with_terms(deviating()), method=False)
along("torch.std_mean", std_mean, gradient=SPREAD.with_terms(deviating(root=True)), method=False)
