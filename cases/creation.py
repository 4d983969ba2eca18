"""Making tensors."""

from functools import partial

import numpy as np

from tensorparity import EXACT, ROUNDED, SCALED, operation, rearranges, tensor

creates = partial(operation, dtypes=("float32",), tolerance=EXACT)


def uninitialised(result):
    """Any values will do: only the shape and the dtype are promised."""


# The default device does not reach the old constructors.
creates("torch.Tensor(2, 3)", lambda: np.zeros((2, 3)), name="Tensor-sizes", check=uninitialised, lives="cpu")
creates(
    "torch.tensor([[1.5, 2.0], [0.1, -4.0]])", lambda: np.array([[1.5, 2], [0.1, -4]]), name="tensor-floats"
)
creates("torch.tensor([1, -2, 2**40])", lambda: np.array([1, -2, 2**40]), name="tensor-integers")
creates("torch.tensor([True, False])", lambda: np.array([True, False]), name="tensor-booleans")
creates("torch.tensor(2.5)", lambda: np.array(2.5), name="tensor-scalar")
creates("torch.tensor([0.1], dtype=torch.float64)", lambda: np.array([0.1]), dtype="float64")

SIZES = dict(size=(2, 3), also=[dict(size=(4,)), dict(size=(0, 2))], invalid=[dict(size=(2, -3))])
creates("torch.zeros(size)", np.zeros, **SIZES)
creates("torch.ones(size)", np.ones, **SIZES)
creates("torch.zeros(2, 3)", lambda: np.zeros((2, 3)), name="zeros-sizes")
creates("torch.ones(2, 3)", lambda: np.ones((2, 3)), name="ones-sizes")
creates("torch.zeros((2, 3), dtype=torch.int64)", lambda: np.zeros((2, 3), np.int64))
creates("torch.full(size, 1.5)", lambda size: np.full(size, 1.5), **SIZES)
FILLS = dict(value=7, also=[dict(value=True), dict(value=2**53 + 1), dict(value=-np.inf)])
creates("torch.full((2, 3), value)", lambda value: np.full((2, 3), value), **FILLS, name="full-inferred")
creates("torch.full((2, 3), 0.1, dtype=torch.float64)", lambda: np.full((2, 3), 0.1), dtype="float64")
creates("torch.empty(2, 3)", lambda: np.zeros((2, 3)), check=uninitialised)
creates("torch.eye(n)", np.eye, n=3, also=[dict(n=1), dict(n=0)], invalid=[dict(n=-1)])
creates("torch.eye(2, 4)", lambda: np.eye(2, 4), name="eye-oblong")
creates("torch.LongTensor([1, -2, 2**40])", lambda: np.array([1, -2, 2**40]), lives="cpu")
creates("torch.FloatTensor([[1, 2], [3, 4]])", lambda: np.array([[1.0, 2], [3, 4]]), lives="cpu")
creates("torch.as_tensor([1, -2, 2**40])", lambda: np.array([1, -2, 2**40]))
creates(
    "torch.tensor([1.5, -2.5], dtype=torch.long)", lambda: np.array([1, -2]), api="torch.long", name="long"
)

# These read only the shape and the dtype of x.
like = partial(
    rearranges, x=tensor("m n"), gradient=False, method=False, classes=("ordinary", "non_finite", "empty")
)
like("torch.zeros_like(x)", np.zeros_like)
like("torch.ones_like(x)", np.ones_like)
like("torch.ones_like(x, dtype=torch.int64)", lambda x: np.ones(x.shape, int), dtypes=("float32",))
like("torch.full_like(x, value)", np.full_like, value=1, also=[dict(value=0.1), dict(value=-np.inf)])
like("torch.empty_like(x)", np.zeros_like, check=uninitialised, dtypes=("float32", "int64"))
new = partial(like, x=tensor("2"), dtypes=("float32", "float64", "int64"))
new("x.new_zeros((2, 3))", lambda x: np.zeros((2, 3), x.dtype))
new("x.new_zeros(2, 3)", lambda x: np.zeros((2, 3), x.dtype), name="Tensor.new_zeros-sizes")
new("x.new_ones((2, 3))", lambda x: np.ones((2, 3), x.dtype))
new("x.new_ones((2, 3), dtype=torch.bool)", lambda: np.ones((2, 3), bool))
new("x.new_full((2, 3), 7.1)", lambda x: np.full((2, 3), 7.1, x.dtype))
new("x.new_empty((2, 3))", lambda x: np.zeros((2, 3), x.dtype), check=uninitialised)
new("x.new_tensor([7.1, -2])", lambda x: np.array([7.1, -2]).astype(x.dtype))

creates("torch.arange(end)", np.arange, end=5, also=[dict(end=0), dict(end=2.5)])
creates(
    "torch.arange(start, end, step)",
    np.arange,
    name="arange-step",
    start=1,
    end=8,
    step=3,
    also=[dict(start=5, end=-2, step=-2), dict(start=0.5, end=2, step=0.25), dict(start=0, end=1, step=0.1)],
    invalid=[dict(step=0), dict(step=-1)],
    tolerance=ROUNDED,
)

spaces = partial(creates, start=1, end=3, steps=5, tolerance=SCALED, invalid=[dict(steps=-1)])
SPANS = [dict(start=2.5, end=0.7, steps=7), dict(steps=1), dict(steps=0), dict(steps=1000)]
spaces("torch.linspace(start, end, steps)", np.linspace, also=SPANS)
spaces("torch.logspace(start, end, steps)", np.logspace, also=SPANS[:3])
