"""Making tensors."""

from functools import partial

import numpy as np

from tensorparity import EXACT, ROUNDED, operation, rearranges, tensor

creates = partial(operation, dtypes=("float32",), tolerance=EXACT)


def uninitialised(result):
    """Any values will do: only the shape and the dtype are promised."""


creates("torch.Tensor(2, 3)", lambda: np.zeros((2, 3)), name="Tensor-sizes", check=uninitialised)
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
rearranges("torch.zeros_like(x)", np.zeros_like, x=tensor("m n"), gradient=False, method=False)
rearranges("torch.ones_like(x)", np.ones_like, x=tensor("m n"), gradient=False, method=False)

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
