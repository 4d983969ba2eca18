"""Softmax and its kin."""

from __future__ import annotations

import warnings

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axis, cast
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.promoting import Kernel, floats_only, tensor_only, unary, wide

kernel = kernels("activations")


def _along(function: Kernel, input: Tensor, dim: int, dtype: dtypes.dtype | None) -> Tensor:
    at = axis(dim, len(tensor_only(input)._shape))
    x = floats_only("softmax", input if dtype is None else cast(input, dtype))
    if not x._shape:
        return reshaped(unary(function, reshaped(x, (1,)), 0), ())
    return x.clone() if 0 in x._shape else unary(function, x, at)


def _chosen(dim: int | None, input: Tensor, stacklevel: int) -> int:
    if dim is not None:
        return dim
    warnings.warn("softmax without dim= is deprecated: name the dimension", stacklevel=stacklevel + 1)
    return 0 if len(tensor_only(input)._shape) in (0, 1, 3) else 1


@export("_softmax_backward_data")
def softmax_gradient(grad_output: Tensor, output: Tensor, dim: int, input_dtype: dtypes.dtype) -> Tensor:
    """Private to PyTorch, but hand-written backward passes call it."""
    return (output * (grad_output - (grad_output * output).sum(dim, keepdim=True))).to(input_dtype)


@api("softmax", "special.softmax", method=True, out=True)
def plain_softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    return _along(kernel.softmax, input, dim, dtype)


@api("log_softmax", "special.log_softmax", method=True, out=True)
def plain_log_softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    return _along(kernel.log_softmax, input, dim, dtype)


@api("nn.functional.softmax")
def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    return _along(kernel.softmax, input, _chosen(dim, input, _stacklevel), dtype)


@api("nn.functional.softmin")
def softmin(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    return _along(kernel.softmax, -input, _chosen(dim, input, _stacklevel), dtype)


@api("nn.functional.log_softmax")
def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    return _along(kernel.log_softmax, input, _chosen(dim, input, _stacklevel), dtype)


@api("nn.functional.gumbel_softmax")
def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    if eps != 1e-10:
        warnings.warn("the eps of gumbel_softmax is deprecated, and has no effect", stacklevel=3)
    dtype = floats_only("gumbel_softmax", logits)._dtype
    uniform = torch.rand(logits._shape, dtype=wide(dtype)).clamp(min=1e-37)
    noise = cast(-(-uniform.log()).log(), dtype)
    soft = plain_softmax((logits + noise) / tau, dim)
    if not hard:
        return soft
    one_hot: Tensor = torch.zeros_like(soft).scatter(dim, soft.argmax(dim, keepdim=True), 1.0)
    return one_hot + (soft - constant(soft))
