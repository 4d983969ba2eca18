"""Products of matrices."""

import numpy as np

from tensorparity import NUMBERS, SCALED, operation, tensor
from tensorparity.case.cancellation import chain_terms

MISFITS = [dict(x=tensor("2 3"), y=tensor("2 3")), dict(x=tensor("2 3"), y=tensor("1"))]
MATRICES = dict(x=tensor("m k"), y=tensor("k n"), invalid=MISFITS)
OTHER_RANKS = [
    dict(x=tensor("k"), y=tensor("k")),
    dict(x=tensor("m k"), y=tensor("k")),
    dict(x=tensor("k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("b k n")),
    dict(x=tensor("k"), y=tensor("b k n")),
    dict(x=tensor("b 1 m k"), y=tensor("2 k n")),
]
operation("torch.matmul(x, y)", np.matmul, **MATRICES, also=OTHER_RANKS, dtypes=NUMBERS, method=True)
operation("x @ y", np.matmul, **MATRICES)

ONCE = dict(dtypes=("float32",), method=True)
VECTORS = dict(x=tensor("n"), y=tensor("n"), invalid=[dict(y=tensor("1"))])
BATCHES = dict(x=tensor("b m k"), y=tensor("b k n"))


def add_product(z, x, y, beta=1, alpha=1):
    """With beta 0 the first term is not read, so its NaN does not spread."""
    return (beta * z if beta else np.zeros_like(z)) + alpha * (x @ y)


operation("torch.mm(x, y)", np.matmul, **MATRICES | dict(invalid=[*MISFITS, dict(x=tensor("2 m k"))]), **ONCE)
operation("torch.bmm(x, y)", np.matmul, **BATCHES, invalid=[dict(y=tensor("1 k n"))], **ONCE)
operation("torch.mv(x, y)", np.matmul, x=tensor("m k"), y=tensor("k"), **ONCE)
operation("torch.dot(x, y)", np.dot, **VECTORS, **ONCE)
operation("torch.inner(x, y)", np.inner, x=tensor("m k"), y=tensor("n k"), **ONCE)
operation("torch.outer(x, y)", np.outer, x=tensor("m"), y=tensor("n"), **ONCE)
operation("torch.kron(x, y)", np.kron, x=tensor("m 2"), y=tensor("3 n"), **ONCE)
operation("torch.trace(x)", np.trace, x=tensor("m n"), **ONCE)
operation(
    "torch.linalg.vecdot(x, y)",
    lambda x, y: (x * y).sum(-1),
    x=tensor("m n"),
    y=tensor("n"),
    dtypes=("float32",),
)


operation(
    "torch.linalg.multi_dot([x, y, z])",
    lambda x, y, z: x @ y @ z,
    tolerance=SCALED.with_terms(chain_terms("xyz")),
    x=tensor("m 2"),
    y=tensor("2 3"),
    z=tensor("3 n"),
    dtypes=("float32",),
    classes=("ordinary", "ties", "empty", "long"),  # the order is free, and decides where inf and NaN arise
)

SCALED_TERMS = dict(beta=0.5, alpha=-3, also=[dict(beta=0)], dtypes=("float32",))
ADDED = dict(z=tensor("m n"), x=tensor("m k"), y=tensor("k n"))
operation("torch.addmm(z, x, y)", lambda z, x, y: z + x @ y, **ADDED, also=[dict(z=tensor("n"))], **ONCE)
operation("torch.addmm(z, x, y, beta=beta, alpha=alpha)", add_product, **ADDED, **SCALED_TERMS, inplace=True)
operation(
    "torch.baddbmm(z, x, y, beta=beta, alpha=alpha)",
    add_product,
    z=tensor("b m n"),
    **BATCHES,
    **SCALED_TERMS,
    method=True,
)
operation(
    "torch.addmv(z, x, y)", lambda z, x, y: z + x @ y, z=tensor("m"), x=tensor("m k"), y=tensor("k"), **ONCE
)
operation(
    "torch.addr(z, x, y)",
    lambda z, x, y: z + np.outer(x, y),
    z=tensor("m n"),
    x=tensor("m"),
    y=tensor("n"),
    **ONCE,
)

EQUATIONS = [
    dict(equation="bqd,bkd->bqk", x=tensor("b m k"), y=tensor("b n k")),
    dict(equation="...d,d", x=tensor("m k"), y=tensor("k")),
    dict(equation="j,i", x=tensor("m"), y=tensor("n")),
    dict(equation="ii,i->i", x=tensor("k k"), y=tensor("k")),
]
operation(
    "torch.einsum(equation, x, y)",
    np.einsum,
    equation="ik,kj->ij",
    x=tensor("m k"),
    y=tensor("k n"),
    also=EQUATIONS,
    invalid=MISFITS[:1],
    dtypes=("float32",),
)
operation("torch.tensordot(x, y)", np.tensordot, x=tensor("m 2 k"), y=tensor("2 k n"), dtypes=("float32",))
operation(
    "torch.tensordot(x, y, dims=dims)",
    np.tensordot,
    x=tensor("k m"),
    y=tensor("n k"),
    dims=([0], [1]),
    dtypes=("float32",),
)

# With no axis given, torch.cross takes the first of size 3 and torch.linalg.cross the last.
TRIPLES = dict(x=tensor("n 3"), y=tensor("n 3"), dtypes=("float32",))
operation("torch.cross(x, y)", lambda x, y: np.cross(x, y, axis=x.shape.index(3)), **TRIPLES, method=True)
operation("torch.cross(x, y, dim=dim)", lambda x, y, dim: np.cross(x, y, axis=dim), **TRIPLES, dim=1)
operation("torch.linalg.cross(x, y)", np.cross, **TRIPLES)
