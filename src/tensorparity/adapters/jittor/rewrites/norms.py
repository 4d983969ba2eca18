"""Norms and distances. Powers are summed in float64."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .reductions import shared_extreme
from .rows import equals, reduce_rows, root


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
def matrix_norm(A: Any, ord: Any = "fro") -> Any:
    if ord == "fro":
        return vector_norm(A, 2, (-2, -1))
    if ord == "nuc":
        return jt.linalg.svd(A)[1].sum(-1)
    sizes = jt.linalg.svd(A)[1] if abs(ord) == 2 else vector_norm(A, 1, {1: -2, math.inf: -1}[abs(ord)])
    return vector_norm(sizes, math.copysign(math.inf, ord), -1)


@rewrite("torch.linalg.norm")
def linalg_norm(A: Any, ord: Any = None, dim: int | None = None, keepdim: bool = False) -> Any:
    if ord is None or dim is not None or A.ndim == 1:
        return vector_norm(A, 2 if ord is None else ord, dim, keepdim)
    return matrix_norm(A, ord).reshape([1, 1] if keepdim else [1])


@rewrite("torch.dist", "torch.Tensor.dist")
def dist(input: Any, other: Any, p: float = 2) -> Any:
    return vector_norm(input - other, p)


@rewrite("torch.cdist")
def cdist(x1: Any, x2: Any, p: float = 2.0) -> Any:
    return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)
