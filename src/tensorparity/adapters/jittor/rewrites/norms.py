"""Norms and distances. Powers are summed in float64."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .reductions import shared_extreme
from .rows import axes_of, equals, reduce_rows, root


def _row_norms(rows: Any, ord: float) -> Any:
    zero = equals(rows, 0)
    if ord == 0:
        return zero.logical_not().float64().sum(1)
    sizes = jt.ternary(zero, jt.zeros_like(rows), rows.abs())  # abs alone has the gradient 1 at 0
    if abs(ord) == math.inf:
        return shared_extreme(sizes, "max" if ord > 0 else "min")
    if ord == 1:
        return sizes.float64().sum(1)
    return root((sizes.float64() ** ord).sum(1), ord)


@rewrite("torch.linalg.vector_norm")
def vector_norm(x: Any, ord: float = 2, dim: Any = None, keepdim: bool = False) -> Any:
    return reduce_rows(lambda rows: _row_norms(rows, ord), x, dim, keepdim).cast(x.dtype)


@rewrite("torch.norm", "torch.Tensor.norm")
def norm(input: Any, p: Any = "fro", dim: Any = None, keepdim: bool = False) -> Any:
    return vector_norm(input, 2 if p == "fro" else p, dim, keepdim)


@rewrite("torch.linalg.matrix_norm")
def matrix_norm(A: Any, ord: Any = "fro", dim: Any = (-2, -1), keepdim: bool = False) -> Any:
    def norms(rows: Any) -> Any:
        x = rows.reshape([rows.shape[0], *(A.shape[d] for d in dim)])
        if ord == "nuc":
            return jt.linalg.svd(x)[1].sum(-1)
        sizes = jt.linalg.svd(x)[1] if abs(ord) == 2 else vector_norm(x, 1, {1: -2, math.inf: -1}[abs(ord)])
        return vector_norm(sizes, math.copysign(math.inf, ord), -1)

    return vector_norm(A, 2, dim, keepdim) if ord == "fro" else reduce_rows(norms, A, dim, keepdim)


@rewrite("torch.linalg.norm")
def linalg_norm(A: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Any:
    dims = axes_of(A, dim)
    if ord is None or len(dims) == 1:
        return vector_norm(A, 2 if ord is None else ord, dim, keepdim)
    return matrix_norm(A, ord, dims, keepdim)


@rewrite("torch.dist", "torch.Tensor.dist")
def dist(input: Any, other: Any, p: float = 2) -> Any:
    return vector_norm(input - other, p)


@rewrite("torch.cdist")
def cdist(x1: Any, x2: Any, p: float = 2.0) -> Any:
    return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)
