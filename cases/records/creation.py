"""Making tensors."""

from functools import partial

import numpy as np

from tensorparity import EXACT, ROUNDED, constant, record, tensor

X = tensor("2 3", gradient=False)
makes = partial(
    record, dtype=["float64", "int64", "bfloat16"], tolerance=EXACT, dtypes="float32", views=False
)
TRACKED = dict(refuses=lambda dtype, requires_grad: requires_grad and dtype == "int64")


def filled(name, value):
    makes(
        f"torch.{name}",
        lambda *size, dtype=None, requires_grad=False: np.full(np.ravel(size), value),
        size=[(2, 3), ((2, 3),)],
        **TRACKED,
    )
    makes(
        f"torch.{name}_like",
        lambda x, *, dtype=None, requires_grad=False: np.full(x.shape, value),
        x=X,
        **TRACKED,
    )
    makes(
        f"x.new_{name}(...)",
        lambda x, size, *, dtype=None, requires_grad=False: np.full(size, value),
        x=X,
        size=(3, 2),
        **TRACKED,
    )


filled("zeros", 0.0)
filled("ones", 1.0)
FULL = dict(fill_value=2.0, **TRACKED)
makes(
    "torch.full",
    lambda size, fill_value, *, dtype=None, requires_grad=False: np.full(size, fill_value),
    size=(2, 3),
    **FULL,
)
makes(
    "torch.full_like",
    lambda x, fill_value, *, dtype=None, requires_grad=False: np.full(x.shape, fill_value),
    x=X,
    **FULL,
)
makes(
    "x.new_full(...)",
    lambda x, size, fill_value, *, dtype=None, requires_grad=False: np.full(size, fill_value),
    x=X,
    size=(3, 2),
    **FULL,
)
makes("torch.scalar_tensor", lambda s, *, dtype=None: np.float64(s), s=2.0)
makes(
    "torch.tensor",
    lambda data, *, dtype=None, requires_grad=False: np.array(data),
    data=[[[1.0, 2.0]], 3.0],
    **TRACKED,
)
makes("torch.eye", lambda n, m=None, *, dtype=None, requires_grad=False: np.eye(n, m), n=3, m=2, **TRACKED)
makes(
    "torch.arange",
    lambda end, *, dtype=None, requires_grad=False: np.arange(end),
    end=3.0,
    label="end",
    **TRACKED,
)
makes(
    "torch.arange",
    lambda start, end, step=1, *, dtype=None, requires_grad=False: np.arange(start, end, step),
    start=[1.0, -2.0],
    end=6.0,
    step=2.0,
    **TRACKED,
)
SPACED = dict(start=[-1.0, 3.0], end=1.0, steps=[5, 2], dtype="float64", tolerance=ROUNDED)
makes(
    "torch.linspace",
    lambda start, end, steps, *, dtype=None, requires_grad=False: np.linspace(start, end, steps),
    **SPACED,
)
makes(
    "torch.logspace",
    lambda start, end, steps, base=10.0, *, dtype=None, requires_grad=False: np.logspace(
        start, end, steps, base=base
    ),
    base=2.0,
    **SPACED,
)
TRIANGLES = dict(row=3, col=[3, 4], offset=[1, -1], dtype="int32")
makes(
    "torch.tril_indices",
    lambda row, col, offset=0, *, dtype=None: np.array(np.tril_indices(row, offset, col)),
    **TRIANGLES,
)
makes(
    "torch.triu_indices",
    lambda row, col, offset=0, *, dtype=None: np.array(np.triu_indices(row, offset, col)),
    **TRIANGLES,
)
for name, dtype in dict(char="int8", short="int16").items():
    record(f"x.{name}()", lambda x: np.trunc(x), x=X, result=dtype, tolerance=EXACT)
record(
    "x.half()",
    lambda x: x.astype("float16").astype(float),
    x=[X, constant(1.25 * 2.0 ** np.arange(-120, 0, 8))],
    result="float16",
    dtypes="float32",
    gradient=False,
    tolerance=EXACT,
)
