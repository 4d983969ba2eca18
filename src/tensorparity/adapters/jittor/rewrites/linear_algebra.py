"""Products of vectors and matrices."""

from __future__ import annotations

import functools
import math
from typing import Any

import jittor as jt

from tensorparity import rewrite


@rewrite("torch.matmul", "torch.Tensor.matmul", "torch.Tensor.__matmul__")
def matmul(input: Any, other: Any) -> Any:
    """Jittor checks the sizes of matrices only, and folds a batch wrongly around a vector or no elements."""
    left = input.unsqueeze(0) if input.ndim == 1 else input
    right = other.unsqueeze(1) if other.ndim == 1 else other
    if right.ndim == 2 and not left.numel():
        right = right.unsqueeze(0) if left.ndim > 2 else right
    product = jt.matmul(left, right).cast(input.dtype)
    *batch, rows, columns = product.shape
    return product.reshape(batch + [rows] * (input.ndim > 1) + [columns] * (other.ndim > 1) or [1])


def _with_ranks(input: Any, other: Any, *ranks: int) -> Any:
    if (input.ndim, other.ndim) != ranks or (other.ndim == 3 and input.shape[0] != other.shape[0]):
        raise ValueError(f"cannot multiply the shapes {input.shape} and {other.shape}")
    return matmul(input, other)


@rewrite("torch.mm", "torch.Tensor.mm")
def mm(input: Any, mat2: Any) -> Any:
    return _with_ranks(input, mat2, 2, 2)


@rewrite("torch.bmm", "torch.Tensor.bmm")
def bmm(input: Any, mat2: Any) -> Any:
    return _with_ranks(input, mat2, 3, 3)


@rewrite("torch.mv", "torch.Tensor.mv")
def mv(input: Any, vec: Any) -> Any:
    return _with_ranks(input, vec, 2, 1)


@rewrite("torch.dot", "torch.Tensor.dot")
def dot(input: Any, tensor: Any) -> Any:
    return _with_ranks(input, tensor, 1, 1)


def _added(input: Any, product: Any, beta: float, alpha: float) -> Any:
    return alpha * product + beta * input if beta else alpha * product


@rewrite("torch.addmm", "torch.Tensor.addmm")
def addmm(input: Any, mat1: Any, mat2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, mm(mat1, mat2), beta, alpha)


@rewrite("torch.Tensor.addmm_")
def addmm_(input: Any, mat1: Any, mat2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return input.assign(addmm(input, mat1, mat2, beta=beta, alpha=alpha))


@rewrite("torch.Tensor.baddbmm")
def baddbmm(input: Any, batch1: Any, batch2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, bmm(batch1, batch2), beta, alpha)


@rewrite("torch.addmv", "torch.Tensor.addmv")
def addmv(input: Any, mat: Any, vec: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, mv(mat, vec), beta, alpha)


@rewrite("torch.addr", "torch.Tensor.addr")
def addr(input: Any, vec1: Any, vec2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, jt.outer(vec1, vec2), beta, alpha)


@rewrite("torch.tensordot")
def tensordot(a: Any, b: Any, dims: Any = 2) -> Any:
    axes = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    matrices, shape = [], []
    for x, summed in zip((a, b), axes, strict=True):
        summed = [range(x.ndim)[d] for d in summed]
        kept = [d for d in range(x.ndim) if d not in summed]
        sizes = [math.prod(x.shape[d] for d in part) for part in (kept, summed)]
        matrices.append(x.permute(kept + summed).reshape(sizes))
        shape += [x.shape[d] for d in kept]
    return jt.nn.matmul_transpose(*matrices).reshape(shape or [1])


@rewrite("torch.inner", "torch.Tensor.inner")
def inner(input: Any, other: Any) -> Any:
    return tensordot(input, other, ([-1], [-1]))


@rewrite("torch.linalg.vecdot")
def vecdot(x: Any, y: Any, *, dim: int = -1) -> Any:
    return (x * y).sum(dim)


@rewrite("torch.linalg.multi_dot")
def multi_dot(tensors: Any) -> Any:
    return functools.reduce(matmul, tensors)


@rewrite("torch.kron", "torch.Tensor.kron")
def kron(input: Any, other: Any) -> Any:
    (m, n), (p, q) = input.shape, other.shape  # for matrices only
    return (input.reshape([m, 1, n, 1]) * other.reshape([1, p, 1, q])).reshape([m * p, n * q])


@rewrite("torch.trace", "torch.Tensor.trace")
def trace(input: Any) -> Any:
    return jt.diagonal(input).sum()


@rewrite("torch.cross", "torch.Tensor.cross")
def cross(input: Any, other: Any, dim: int | None = None) -> Any:
    return jt.cross(input, other, list(input.shape).index(3) if dim is None else dim)


RENAMES = {"torch.linalg.cross": jt.cross}
