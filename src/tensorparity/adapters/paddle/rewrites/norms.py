"""Norms and distances. Powers are summed in float64."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity import rewrite

from .reductions import is_zero, wide
from .summaries import amax, amin


@rewrite("torch.linalg.vector_norm")
def vector_norm(x: Any, ord: float = 2, dim: Any = None, keepdim: bool = False) -> Any:
    sizes = wide(x).abs()
    if ord == 0:
        result = paddle.count_nonzero(sizes, dim, keepdim)
    elif abs(ord) == math.inf:
        result = (amax if ord > 0 else amin)(sizes, dim, keepdim)
    else:
        powers = (sizes**ord).sum(dim, keepdim=keepdim)
        zero = is_zero(powers)  # where the root's gradient is infinite
        exponent = paddle.full([], 1 / ord, "float64")  # a Python number would be rounded to float32
        result = (powers.masked_fill(zero, 1) ** exponent).masked_fill(zero, 0)
    return result.astype(x.abs().dtype if x.is_complex() else x.dtype)


@rewrite("torch.norm", "torch.Tensor.norm")
def norm(input: Any, p: Any = "fro", dim: Any = None, keepdim: bool = False) -> Any:
    return vector_norm(input, 2 if p == "fro" else p, dim, keepdim)


@rewrite("torch.linalg.matrix_norm")
def matrix_norm(A: Any, ord: Any = "fro", dim: Any = (-2, -1), keepdim: bool = False) -> Any:
    if ord == "fro":
        return vector_norm(A, 2, dim, keepdim)
    return paddle.linalg.matrix_norm(A, ord, list(dim), keepdim)


@rewrite("torch.linalg.norm")
def linalg_norm(A: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Any:
    dims = [dim] if isinstance(dim, int) else dim or range(A.ndim)
    if ord is None or len(dims) == 1:
        return vector_norm(A, 2 if ord is None else ord, dim, keepdim)
    return matrix_norm(A, ord, dims, keepdim)


@rewrite("torch.dist", "torch.Tensor.dist")
def dist(input: Any, other: Any, p: float = 2) -> Any:
    return vector_norm(input - other, p)


@rewrite("torch.cdist")
def cdist(x1: Any, x2: Any, p: float = 2.0) -> Any:
    return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)
