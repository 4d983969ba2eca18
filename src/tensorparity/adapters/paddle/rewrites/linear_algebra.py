"""Products of vectors and matrices."""

from __future__ import annotations

import functools
import math
from typing import Any

import paddle

from tensorparity import rewrite

from .common import widened


@rewrite("torch.matmul", "torch.Tensor.matmul", "torch.Tensor.__matmul__")
@widened
def matmul(input: Any, other: Any) -> Any:
    """Paddle multiplies integers as floats, and its backward fails on empty or broadcast batches."""
    if min(input.ndim, other.ndim) > 2 and input.shape[:-2] != other.shape[:-2]:
        batch = paddle.broadcast_shape(input.shape[:-2], other.shape[:-2])
        input, other = (x.expand([*batch, *x.shape[-2:]]) for x in (input, other))
    if input.size and other.size and not paddle.is_integer(input):
        return paddle.matmul(input, other)
    inner = -2 if other.ndim > 1 else -1
    if input.shape[-1] != other.shape[inner]:
        raise ValueError(f"cannot multiply the shapes {input.shape} and {other.shape}")
    if other.ndim > 1:
        input, other = input.unsqueeze(-1), other.unsqueeze(-3) if input.ndim > 1 else other
    return (input * other).sum(inner).astype(input.dtype)


def _with_ranks(input: Any, other: Any, *ranks: int) -> Any:
    if (input.ndim, other.ndim) != ranks or input.shape[:-2] != other.shape[:-2]:
        raise ValueError(f"cannot multiply the shapes {input.shape} and {other.shape}")
    return matmul(input, other)


@rewrite("torch.mm", "torch.Tensor.mm")
def mm(input: Any, mat2: Any) -> Any:
    return _with_ranks(input, mat2, 2, 2)


@rewrite("torch.bmm", "torch.Tensor.bmm")
def bmm(input: Any, mat2: Any) -> Any:
    return _with_ranks(input, mat2, 3, 3)


def _added(input: Any, product: Any, beta: float, alpha: float) -> Any:
    """With beta 0 the input is not read, so its NaN does not spread."""
    return alpha * product + (beta * input if beta else input.masked_fill(paddle.ones([], "bool"), 0))


@rewrite("torch.baddbmm", "torch.Tensor.baddbmm")
def baddbmm(input: Any, batch1: Any, batch2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, bmm(batch1, batch2), beta, alpha)


@rewrite("torch.addmv", "torch.Tensor.addmv")
def addmv(input: Any, mat: Any, vec: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, _with_ranks(mat, vec, 2, 1), beta, alpha)


@rewrite("torch.addr", "torch.Tensor.addr")
def addr(input: Any, vec1: Any, vec2: Any, *, beta: float = 1, alpha: float = 1) -> Any:
    return _added(input, vec1.unsqueeze(1) * vec2, beta, alpha)


@rewrite("torch.tensordot")
def tensordot(a: Any, b: Any, dims: Any = 2) -> Any:
    axes = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    matrices, shape = [], []
    for x, summed in zip((a, b), axes, strict=True):
        summed = [range(x.ndim)[d] for d in summed]
        kept = [d for d in range(x.ndim) if d not in summed]
        sizes = [math.prod(x.shape[d] for d in part) for part in (kept, summed)]
        matrices.append(x.transpose(kept + summed).reshape(sizes))
        shape += [x.shape[d] for d in kept]
    return matmul(matrices[0], matrices[1].T).reshape(shape)


@rewrite("torch.inner", "torch.Tensor.inner")
def inner(input: Any, other: Any) -> Any:
    return tensordot(input, other, ([-1], [-1]))


@rewrite("torch.linalg.multi_dot")
def multi_dot(tensors: Any) -> Any:
    return functools.reduce(matmul, tensors)


@rewrite("torch.linalg.cross")
def cross(input: Any, other: Any, *, dim: int = -1) -> Any:
    return paddle.cross(input, other, dim)
