"""Running totals."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

from .reductions import Selected, narrowed, wide


@rewrite("torch.cumsum", "torch.Tensor.cumsum")
def cumsum(input: Any, dim: int, *, dtype: Any = None) -> Any:
    result = wide(input if dtype is None else input.astype(dtype)).cumsum(dim)
    return narrowed(result, input) if dtype is None else result.astype(dtype)


@rewrite("torch.cumprod", "torch.Tensor.cumprod")
def cumprod(input: Any, dim: int) -> Any:
    return narrowed(wide(input).cumprod(dim), input)


@rewrite("torch.cummax", "torch.Tensor.cummax")
def cummax(input: Any, dim: int) -> Any:
    return Selected(*paddle.cummax(input, dim))


@rewrite("torch.cummin", "torch.Tensor.cummin")
def cummin(input: Any, dim: int) -> Any:
    return Selected(*paddle.cummin(input, dim))


@rewrite("torch.logcumsumexp", "torch.Tensor.logcumsumexp")
def logcumsumexp(input: Any, dim: int) -> Any:
    """Where the running maximum is not finite, it is the answer."""
    peak, _ = paddle.cummax(wide(input).detach(), dim)
    return paddle.where(peak.isfinite(), wide(input).logcumsumexp(dim), peak).astype(input.dtype)
