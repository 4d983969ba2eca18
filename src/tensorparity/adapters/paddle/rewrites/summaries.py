"""More reductions."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

from .reductions import mean, std, var, wide


def _not_empty(input: Any, dim: Any) -> Any:
    dims = range(input.ndim) if dim is None else [dim] if isinstance(dim, int) else dim
    if not all(input.shape[d] for d in dims):
        raise IndexError("there is no extreme among no elements")
    return input


@rewrite("torch.amax", "torch.Tensor.amax")
def amax(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return wide(_not_empty(input, dim)).amax(dim, keepdim).astype(input.dtype)


@rewrite("torch.amin", "torch.Tensor.amin")
def amin(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return wide(_not_empty(input, dim)).amin(dim, keepdim).astype(input.dtype)


@rewrite("torch.aminmax", "torch.Tensor.aminmax")
def aminmax(input: Any, *, dim: int | None = None, keepdim: bool = False) -> Any:
    return amin(input, dim, keepdim), amax(input, dim, keepdim)


@rewrite("torch.logsumexp", "torch.Tensor.logsumexp")
def logsumexp(input: Any, dim: Any, keepdim: bool = False) -> Any:
    """Paddle subtracts the largest element even where that is infinite."""
    result = paddle.logsumexp(wide(input), dim, keepdim)
    if input.size:
        peak = wide(input).detach().amax(dim, keepdim)
        result = paddle.where(peak.isinf(), peak, result)
    return result.astype(input.dtype)


@rewrite("torch.nansum", "torch.Tensor.nansum")
def nansum(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return paddle.nansum(input, dim, keepdim=keepdim)


@rewrite("torch.nanmean", "torch.Tensor.nanmean")
def nanmean(input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return paddle.nanmean(input, dim, keepdim)


@rewrite("torch.count_nonzero", "torch.Tensor.count_nonzero")
def count_nonzero(input: Any, dim: Any = None) -> Any:
    return paddle.count_nonzero(input, dim)


@rewrite("torch.var_mean")
def var_mean(input: Any, dim: Any = None, *, correction: float = 1, keepdim: bool = False) -> Any:
    return var(input, dim, keepdim=keepdim, correction=correction), mean(input, dim, keepdim)


@rewrite("torch.std_mean")
def std_mean(input: Any, dim: Any = None, *, correction: float = 1, keepdim: bool = False) -> Any:
    return std(input, dim, keepdim=keepdim, correction=correction), mean(input, dim, keepdim)
