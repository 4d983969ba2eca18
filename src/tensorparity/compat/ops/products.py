"""Products of vectors and matrices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axis, broadcast_shapes, cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.core.views import expanded, reshaped
from tensorparity.compat.ops.along_axes import working, zeros_from
from tensorparity.compat.ops.sparse import SparseTensor

kernel = kernels("products")
DType = dtypes.dtype | None


def _misfit(left: Tensor, right: Tensor) -> RuntimeError:
    return RuntimeError(f"the shapes {list(left._shape)} and {list(right._shape)} cannot be multiplied")


@api("matmul", "linalg.matmul", method=True, out=True)
def matmul(input: Tensor, other: Tensor) -> Tensor:
    if type(input) is SparseTensor:
        return input.times(other)
    left, right, dtype = input._shape, other._shape, input._dtype
    if dtype is not other._dtype:
        raise RuntimeError(f"a matrix product needs one dtype, not {dtype} and {other._dtype}")
    if dtype is dtypes.bool_:
        raise RuntimeError("a matrix product does not take bool tensors")
    if not (left and right) or left[-1] != right[-2:][0]:
        raise _misfit(input, other)
    shape = broadcast_shapes(left[:-2], right[:-2]) + left[-2:-1] + right[1:][-1:]
    if 0 in left or 0 in right:
        return zeros_from(input, shape) + zeros_from(other)
    if dtype.is_paired:
        a, b, c, d = input.real, input.imag, other.real, other.imag
        return torch.complex(matmul(a, c) - matmul(b, d), matmul(a, d) + matmul(b, c))
    if not shape:  # the frameworks' own drift over many terms
        return cast((working(input) * working(other)).sum(), dtype)
    if len(left) == 1:
        return reshaped(call(kernel.matmul, reshaped(input, (1, *left)), other), shape)
    return call(kernel.matmul, input, other)


@api("Tensor.__matmul__")
def times(self: Tensor, other: Any) -> Any:
    return matmul(self, other) if isinstance(other, Tensor) else NotImplemented


@api("Tensor.__rmatmul__")
def times_reflected(self: Tensor, other: Any) -> Any:
    return matmul(other, self) if isinstance(other, Tensor) else NotImplemented


def _of_ranks(left: Tensor, right: Tensor, *ranks: int) -> Tensor:
    if (len(left._shape), len(right._shape)) != ranks:
        raise RuntimeError(f"expected the ranks {ranks}, not {len(left._shape)} and {len(right._shape)}")
    if left._shape[:-2] != right._shape[:-2]:
        raise _misfit(left, right)
    return matmul(left, right)


@api("mm", method=True, out=True)
def mm(input: Tensor, mat2: Tensor, out_dtype: DType = None) -> Tensor:
    refuse("torch.mm", out_dtype=out_dtype)
    return _of_ranks(input, mat2, 2, 2)


@api("bmm", method=True, out=True)
def bmm(input: Tensor, mat2: Tensor, out_dtype: DType = None) -> Tensor:
    refuse("torch.bmm", out_dtype=out_dtype)
    return _of_ranks(input, mat2, 3, 3)


@api("mv", method=True, out=True)
def mv(input: Tensor, vec: Tensor) -> Tensor:
    return _of_ranks(input, vec, 2, 1)


@api("dot", method=True, out=True)
def dot(input: Tensor, tensor: Tensor) -> Tensor:
    return _of_ranks(input, tensor, 1, 1)


@api("vdot", method=True, out=True)
def vdot(input: Tensor, other: Tensor) -> Tensor:
    return dot(input.conj(), other)


@api("linalg.vecdot", out=True)
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    return (x.conj() * y).sum(dim)


@api("outer", "ger", method=True, out=True)
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    if len(input._shape) != 1 or len(vec2._shape) != 1:
        raise RuntimeError(f"outer takes two vectors, not {list(input._shape)} and {list(vec2._shape)}")
    return reshaped(input, (*input._shape, 1)) * vec2


@api("inner", method=True, out=True)
def inner(input: Tensor, other: Tensor) -> Tensor:
    return torch.tensordot(input, other, ([-1], [-1])) if input._shape and other._shape else input * other


def _added(input: Tensor, product: Tensor, beta: Any, alpha: Any) -> Tensor:
    if broadcast_shapes(input._shape, product._shape) != product._shape:
        raise RuntimeError(f"{list(input._shape)} does not broadcast to the product's {list(product._shape)}")
    if input._dtype is not product._dtype:
        raise RuntimeError(f"a matrix product needs one dtype, not {input._dtype} and {product._dtype}")
    if input._dtype.kind < dtypes.FLOATING:
        beta, alpha = (
            bool(factor) if input._dtype is dtypes.bool_ else int(factor) for factor in (beta, alpha)
        )
    if beta == 0:  # then NaN in the input does not spread
        input = zeros_from(input)
    elif beta != 1:
        input = input * beta
    return input + (product if alpha == 1 else product * alpha)


@api("addmm", method=True, inplace=True, out=True, factors="beta alpha")
def addmm(
    input: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    out_dtype: DType = None,
    *,
    beta: Any = 1,
    alpha: Any = 1,
) -> Tensor:
    return _added(input, mm(mat1, mat2, out_dtype), beta, alpha)


@api("baddbmm", method=True, inplace=True, out=True, factors="beta alpha")
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, out_dtype: DType = None, *, beta: Any = 1, alpha: Any = 1
) -> Tensor:
    return _added(input, bmm(batch1, batch2, out_dtype), beta, alpha)


@api("addbmm", method=True, inplace=True, out=True, factors="beta alpha")
def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return _added(input, bmm(batch1, batch2).sum(0, dtype=batch1._dtype), beta, alpha)


@api("addmv", method=True, inplace=True, out=True, factors="beta alpha")
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return _added(input, mv(mat, vec), beta, alpha)


@api("addr", method=True, inplace=True, out=True, factors="beta alpha")
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    product = outer(vec1, vec2)
    dtype = dtypes.promote_types(input._dtype, product._dtype)
    return _added(cast(input, dtype), cast(product, dtype), beta, alpha)


@api("linalg.multi_dot", out=True)
def multi_dot(tensors: Sequence[Tensor]) -> Tensor:
    chain = list(tensors)
    ranks = [len(x._shape) for x in chain]
    if len(chain) < 2 or not set(ranks) <= {1, 2} or 1 in ranks[1:-1]:
        raise RuntimeError("multi_dot takes two or more matrices, of which the outer ones may be vectors")
    while len(chain) > 1:  # the product with the smallest result first
        at = min(
            range(len(chain) - 1), key=lambda i: math.prod(chain[i]._shape[:-1] + chain[i + 1]._shape[1:])
        )
        chain[at : at + 2] = [matmul(chain[at], chain[at + 1])]
    return chain[0]


@api("chain_matmul", out=True)
def chain_matmul(*matrices: Tensor) -> Tensor:
    return multi_dot(matrices) if len(matrices) != 1 else matrices[0]


@api("kron", method=True, out=True)
def kron(input: Tensor, other: Tensor) -> Tensor:
    rank = max(len(input._shape), len(other._shape))
    left, right = ((1,) * (rank - len(x._shape)) + x._shape for x in (input, other))
    coarse = reshaped(input, tuple(n for size in left for n in (size, 1)))
    fine = reshaped(other, tuple(n for size in right for n in (1, size)))
    return reshaped(coarse * fine, tuple(a * b for a, b in zip(left, right, strict=True)))


@api("trace", method=True)
def trace(input: Tensor) -> Tensor:
    if len(input._shape) != 2:
        raise RuntimeError(f"trace takes a matrix, not the shape {list(input._shape)}")
    return input.diagonal().sum()


@api("linalg.cross", out=True)
def linalg_cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    at = axis(dim, len(input._shape))
    if len(input._shape) != len(other._shape) or not input._shape[at : at + 1] == other._shape[
        at : at + 1
    ] == (3,):
        raise RuntimeError(f"cross needs 3 elements along {dim}: {list(input._shape)}, {list(other._shape)}")
    shape = broadcast_shapes(input._shape, other._shape)
    a, b = ([expanded(x, shape).narrow(at, i, 1) for i in range(3)] for x in (input, other))
    return torch.cat([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))], at)


@api("cross", method=True, out=True)
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    if dim is None and 3 not in input._shape:
        raise RuntimeError(f"cross needs an axis of size 3, which {list(input._shape)} lacks")
    return linalg_cross(input, other, dim=input._shape.index(3) if dim is None else dim)
