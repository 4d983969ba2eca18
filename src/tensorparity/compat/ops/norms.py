"""Norms and distances."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axes, axis, cast, number
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Tensor, call, constant
from tensorparity.compat.core.views import joined_to_graph, reshaped
from tensorparity.compat.ops.along_axes import (
    Dims,
    kernel,
    reduced_axes,
    reduced_shape,
    require_floats,
    total,
    widest,
    working,
)

DType = dtypes.dtype | None
_ALWAYS, _NEVER = "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"
_IF_MANY = "use_mm_for_euclid_dist_if_necessary"


def _operand(x: Tensor, dtype: DType) -> Tensor:
    require_floats("a norm", x._dtype)
    if dtype is not None and (dtypes.promote_types(x._dtype, dtype), dtype.kind) != (dtype, x._dtype.kind):
        raise RuntimeError(f"the dtype of a norm of {x._dtype} must be of that kind and as wide, not {dtype}")
    return cast(x, dtype or x._dtype)


@api("linalg.vector_norm", out=True)
def vector_norm(
    x: Tensor, ord: Any = 2, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    x, over, ord = _operand(x, dtype), reduced_axes(x, dim), number(ord)
    dtype, x = x._dtype.to_real(), x.abs() if x._dtype.is_complex else working(x)
    if ord == 2:
        squares = total(call(kernel.square, x, shape=x._shape), over, keepdim)
        result = call(kernel.root, squares, shape=squares._shape)
    elif ord == 1:
        result = total(x.abs(), over, keepdim)
    elif ord == 0:
        result = joined_to_graph(cast((x != 0).sum(over, keepdim), x._dtype), x)
    elif (ord < 0 or ord == math.inf) and any(x._shape[at] == 0 for at in over):
        raise RuntimeError(f"a norm of order {ord} is not defined for no elements")
    elif math.isinf(ord):
        result = x.abs().amax(over, keepdim) if ord > 0 else x.abs().amin(over, keepdim)
    else:
        result = _power(total(_power(widest(x).abs(), ord), over, keepdim), 1 / ord)
    return cast(result, dtype)


def _power(sizes: Tensor, exponent: float) -> Tensor:
    """With a gradient of 0 at 0."""
    zero = sizes == 0
    return torch.where(zero, 0.0 if exponent > 0 else math.inf, torch.where(zero, 1.0, sizes) ** exponent)


@api("linalg.matrix_norm", out=True)
def matrix_norm(
    A: Tensor, ord: Any = "fro", dim: Any = (-2, -1), keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    A, over = _operand(A, dtype), axes(dim, len(A._shape)) if len(A._shape) > 1 else ()
    if len(over) != 2:
        raise RuntimeError(f"a matrix norm needs two axes, not {dim} of the shape {list(A._shape)}")
    if ord == "fro":
        return vector_norm(A, 2, over, keepdim)
    if ord in ("nuc", 2, -2):
        sizes = torch.linalg.svdvals(A.movedim(over, (-2, -1)))
        result = sizes.sum(-1) if ord == "nuc" else sizes.amax(-1) if ord > 0 else sizes.amin(-1)
    elif ord in (1, -1, math.inf, -math.inf):
        sizes = A.abs().sum(over[abs(ord) != 1], True)
        result = sizes.amax(over) if ord > 0 else sizes.amin(over)
    else:
        raise RuntimeError(f"there is no matrix norm of order {ord!r}")
    return reshaped(result, reduced_shape(A, over, keepdim))


@api("linalg.norm", out=True)
def linalg_norm(
    input: Tensor, ord: Any = None, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    over = axes(dim, len(input._shape))
    if len(over) > 2 and (dim is not None or ord is not None):
        raise RuntimeError(f"linalg.norm works along one or two axes, not {len(over)}")
    if ord is None or (len(over) < 2 and not isinstance(ord, str)):
        return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)
    return matrix_norm(input, ord, over, keepdim, dtype=dtype)


@export("norm")
def norm_with_out(
    input: Tensor,
    p: Any = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    out: Any = None,
    dtype: DType = None,
) -> Tensor:
    return input.norm(p, dim, keepdim, dtype, out=out)


@api("Tensor.norm", out=True)
def norm(
    input: Tensor, p: Any = "fro", dim: Dims = None, keepdim: bool = False, dtype: DType = None
) -> Tensor:
    if isinstance(p, str) and p != "fro":
        return matrix_norm(input, p, axes(dim, len(input._shape)), keepdim, dtype=dtype)
    return vector_norm(input, 2 if p is None or isinstance(p, str) else p, dim, keepdim, dtype=dtype)


@api("norm_except_dim")
def norm_except_dim(v: Tensor, pow: float = 2, dim: int = 0) -> Tensor:
    if dim == -1:
        return vector_norm(v, pow)
    kept = axis(dim, len(v._shape))
    others = [at for at in range(len(v._shape)) if at != kept]
    return vector_norm(v, pow, others, True) if others else v.abs()


@api("renorm", method=True, inplace=True, out=True)
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    if p <= 0 or maxnorm < 0 or len(input._shape) < 2:
        raise RuntimeError("renorm needs p > 0, maxnorm >= 0 and two or more dimensions")
    norms = norm_except_dim(working(input), p, axis(dim, len(input._shape)))
    return cast(input * torch.where(norms > maxnorm, maxnorm / (norms + 1e-7), 1.0), input._dtype)


@api("dist", method=True)
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    return vector_norm(input - other, p)


@api("cdist")
def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = _IF_MANY) -> Tensor:
    if compute_mode not in (_ALWAYS, _NEVER, _IF_MANY):
        raise ValueError(f"{compute_mode!r} is no compute_mode of cdist")
    if min(len(x1._shape), len(x2._shape)) < 2 or x1._shape[-1] != x2._shape[-1] or p < 0:
        raise RuntimeError(f"cdist needs p >= 0 and rows of one length: {list(x1._shape)}, {list(x2._shape)}")
    require_floats("cdist", x1._dtype)
    are_many = max(x1._shape[-2], x2._shape[-2]) > 25
    if p != 2 or compute_mode == _NEVER or (compute_mode == _IF_MANY and not are_many):
        return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p if x1._shape[-1] else 2, -1)
    # In float64, where the expanded square still has float32's digits for points that lie close together.
    a, b = widest(x1), widest(x2)
    lengths = (a * a).sum(-1, True) + (b * b).sum(-1).unsqueeze(-2)
    squares = lengths - (a * 2) @ b.transpose(-1, -2)
    squares = torch.where(squares < constant(lengths) * 2.0**-50, 0.0, squares)
    return cast(call(kernel.root, squares), x1._dtype)


@api("pdist", "nn.functional.pdist")
def pdist(input: Tensor, p: float = 2) -> Tensor:
    if len(input._shape) != 2 or p < 0:
        raise RuntimeError(f"pdist needs p >= 0 and a matrix, not the shape {list(input._shape)}")
    first, second = torch.triu_indices(input._shape[0], input._shape[0], 1)
    return vector_norm(input.index_select(0, first) - input.index_select(0, second), p, 1)
