"""Reductions. Sums run in float64, because Paddle's CPU kernels add elements one after another."""

from __future__ import annotations

import collections
from collections.abc import Callable
from typing import Any

import paddle

from tensorparity import rewrite

Selected = collections.namedtuple("Selected", ["values", "indices"])


def wide(input: Any) -> Any:
    """In a dtype that every kernel takes, and that holds the input's values exactly."""
    if input.is_complex():
        return input.astype("complex128")
    return input.astype("float64" if input.is_floating_point() else "int64")


def is_zero(x: Any) -> Any:
    """On the CPU, `==` holds for floats that lie within 1e-8 of each other."""
    return ~x.astype("bool")


def narrowed(result: Any, input: Any) -> Any:
    """Floats go back to the input's dtype. Integers stay int64, as in PyTorch."""
    return result if paddle.is_integer(result) else result.astype(input.dtype)


@rewrite("torch.sum", "torch.Tensor.sum")
def total(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    result = wide(input if dtype is None else input.astype(dtype)).sum(dim, keepdim=keepdim)
    return narrowed(result, input) if dtype is None else result.astype(dtype)


@rewrite("torch.mean", "torch.Tensor.mean")
def mean(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return wide(input).mean(dim, keepdim).astype(input.dtype)


@rewrite("torch.prod", "torch.Tensor.prod")
def prod(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """Paddle's gradient divides the product by each element, so zeros are kept out of it."""
    x = wide(input)
    zero = is_zero(x)
    zeros = zero.sum(dim, keepdim=keepdim)
    lone_zero = x.masked_fill(~zero, 0).sum(dim, keepdim=keepdim).masked_fill(zeros > 1, 0)
    return narrowed(x.masked_fill(zero, 1).prod(dim, keepdim) * lone_zero.masked_fill(zeros == 0, 1), input)


@rewrite("torch.var", "torch.Tensor.var")
def var(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: float = 1
) -> Any:
    return wide(input).var(dim, keepdim=keepdim, correction=correction * unbiased).astype(input.dtype)


@rewrite("torch.std", "torch.Tensor.std")
def std(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: float = 1
) -> Any:
    variance = wide(input).var(dim, keepdim=keepdim, correction=correction * unbiased)
    zero = is_zero(variance)  # where the root's gradient is infinite
    return variance.masked_fill(zero, 1).sqrt().masked_fill(zero, 0).astype(input.dtype)


def _first_extreme(find: Callable[..., Any], input: Any, dim: int | None, keepdim: bool) -> Any:
    """The index of the first NaN, or else the one that `find` gives."""
    if not (input.size if dim is None else input.shape[dim]):
        raise IndexError("there is no extreme among no elements")
    nan = wide(input).isnan()
    first_nan = nan.astype("int32").argmax(dim, keepdim)
    return paddle.where(nan.any(dim, keepdim), first_nan, find(wide(input), dim, keepdim))


@rewrite("torch.argmax", "torch.Tensor.argmax")
def argmax(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return _first_extreme(paddle.argmax, input, dim, keepdim)


@rewrite("torch.argmin", "torch.Tensor.argmin")
def argmin(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return _first_extreme(paddle.argmin, input, dim, keepdim)


def _selected(find: Callable[..., Any], input: Any, dim: int, keepdim: bool) -> Any:
    """paddle.compat.max and min return the same pair, but pass over NaN."""
    indices = _first_extreme(find, input, dim, True)
    values = wide(input).take_along_axis(indices, dim).astype(input.dtype)
    return Selected(values, indices) if keepdim else Selected(values.squeeze(dim), indices.squeeze(dim))


@rewrite("torch.max", "torch.Tensor.max")
def largest(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    if isinstance(dim, paddle.Tensor):
        return paddle.maximum(input, dim)
    if dim is None:
        return wide(input).max().astype(input.dtype)
    return _selected(paddle.argmax, input, dim, keepdim)


@rewrite("torch.min", "torch.Tensor.min")
def smallest(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    if isinstance(dim, paddle.Tensor):
        return paddle.minimum(input, dim)
    if dim is None:
        return wide(input).min().astype(input.dtype)
    return _selected(paddle.argmin, input, dim, keepdim)
