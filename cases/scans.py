"""Running totals and differences along an axis."""

import numpy as np

from tensorparity import EXACT, FLOORED, Domain, operation, promotes_integers, tensor

ROWS = dict(x=tensor("m n"), dim=1, invalid=[dict(dim=2)], method=True)
OTHER_AXES = [dict(dim=0), dict(x=tensor("n"), dim=-1), dict(x=tensor("a n b"), dim=-2)]
FLOAT32 = dict(dtypes=("float32",), also=[dict(dim=-2)])


def running(extreme):
    """The values, and the index of the last element that equals each."""

    def reference(x, dim):
        values = extreme.accumulate(x, dim)
        reached = (x == values) | np.isnan(x)
        return values, np.maximum.accumulate(np.where(reached, np.indices(x.shape)[dim], 0), dim)

    return reference


operation(
    "torch.cumsum(x, dim)",
    np.cumsum,
    **ROWS,
    also=OTHER_AXES,
    dtype=promotes_integers,
    accumulates=True,
    dtypes=("float32", "float64", "float16", "int32", "int64", "uint8", "bool"),
)
operation("torch.cumsum(x, dim=dim)", np.cumsum, **ROWS, **FLOAT32)
operation("torch.cumsum(x, dim, dtype=torch.float32)", np.cumsum, **ROWS, dtypes=("bool",), dtype="float32")
operation(
    "torch.cumprod(x, dim)",
    np.cumprod,
    **ROWS,
    also=OTHER_AXES[:2],
    dtype=promotes_integers,
    dtypes=("float32", "int32"),
)
operation("torch.cummax(x, dim=dim)", running(np.maximum), **ROWS, **FLOAT32, tolerance=EXACT)
operation("torch.cummin(x, dim=dim)", running(np.minimum), **ROWS, **FLOAT32, tolerance=EXACT)

# Beyond logits, neither finite differences nor PyTorch in float64 give a gradient to compare with.
LOGITS = ROWS | dict(x=tensor("m n", Domain(-128, 128, closed=True)))
operation("torch.logcumsumexp(x, dim)", np.logaddexp.accumulate, **LOGITS, **FLOAT32, tolerance=FLOORED)
operation(
    "torch.logcumsumexp(x, dim)",
    np.logaddexp.accumulate,
    name="logcumsumexp-extremes",
    x=tensor("m n"),
    dim=1,
    dtypes=("float32",),
    tolerance=FLOORED,
    gradient=False,
)

operation("torch.diff(x)", np.diff, x=tensor("m n"), dtypes=("float32", "int64"), method=True)
operation("torch.diff(x, n=n, dim=dim)", np.diff, x=tensor("m k"), n=2, dim=0, dtypes=("float32",))
