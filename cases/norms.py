"""Norms and distances."""

from math import inf

import numpy as np

from tensorparity import operation, tensor

MATRIX = dict(x=tensor("m n"), dtypes=("float32",))
PAIRS = dict(x=tensor("m k"), y=tensor("n k"), dtypes=("float32",))


def vector_norm(x, ord=2, dim=None, keepdim=False):
    sizes, axes = np.abs(x), dict(axis=dim, keepdims=keepdim)
    if ord == 0:
        return np.sum(x != 0, **axes) * 1.0
    if abs(ord) == inf:
        return sizes.max(**axes) if ord > 0 else sizes.min(**axes)
    return np.sum(sizes**ord, **axes) ** (1 / ord)


def length(x):
    return vector_norm(x)


def distances(x, y, p=2):
    return vector_norm(x[..., :, None, :] - y[..., None, :, :], p, -1)


ORDERS = [*(dict(ord=order) for order in (1, inf, -inf, 3)), dict(dim=0, keepdim=False)]
operation("torch.linalg.vector_norm(x)", length, x=tensor("m n"), also=[dict(x=tensor("n"))])
operation(
    "torch.linalg.vector_norm(x, ord, dim=dim, keepdim=keepdim)",
    vector_norm,
    **MATRIX,
    ord=2,
    dim=1,
    keepdim=True,
    also=ORDERS,
    invalid=[dict(dim=2)],
)
operation(
    "torch.linalg.vector_norm(x, 0)",
    lambda x: vector_norm(x, 0),
    name="linalg.vector_norm-count",
    **MATRIX,
    gradient=False,
)
operation("torch.norm(x)", length, **MATRIX, also=[dict(x=tensor("n"))], method=True)
operation(
    "torch.norm(x, p=ord, dim=dim, keepdim=keepdim)",
    vector_norm,
    **MATRIX,
    ord=2,
    dim=1,
    keepdim=True,
    also=[dict(ord=1), dict(ord=inf)],
    method=True,
)
operation("torch.linalg.norm(x)", length, **MATRIX)
operation("torch.linalg.norm(x, dim=dim)", lambda x, dim: vector_norm(x, dim=dim), **MATRIX, dim=-1)
operation(
    "torch.linalg.norm(x, ord)",
    np.linalg.norm,
    name="linalg.norm-matrix",
    x=tensor("m+1 n+1", edges=False),
    ord=1,
    also=[dict(ord=inf)],
    dtypes=("float32",),
)
operation(
    "torch.linalg.norm(x, ord, dim, keepdim=True)",
    lambda x, ord, dim: np.linalg.norm(x, ord, dim, True),
    name="linalg.norm-matrices",
    x=tensor("m+1 b n+1", edges=False),
    ord=1,
    dim=(2, 0),
    dtypes=("float32",),
)
operation(
    "torch.linalg.matrix_norm(x)",
    lambda x: vector_norm(x, dim=(1, 2)),
    x=tensor("b m n"),
    dtypes=("float32",),
)
operation(
    "torch.dist(x, y)",
    lambda x, y: length(x - y),
    x=tensor("n"),
    y=tensor("n"),
    dtypes=("float32",),
    method=True,
)
operation("torch.cdist(x, y)", lambda x, y: distances(x, y), **PAIRS, also=[dict(x=tensor("2 m k"))])
operation("torch.cdist(x, y, p=p)", distances, **PAIRS, p=1.0)
