"""Products of vectors and matrices."""

from __future__ import annotations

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
