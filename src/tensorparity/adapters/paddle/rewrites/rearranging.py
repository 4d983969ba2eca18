"""Copies that repeat, reverse, join or mask out elements."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.Tensor.repeat")
def repeat(input: Any, *repeats: Any) -> Any:
    counts = repeats if isinstance(repeats[0], int) else repeats[0]
    if len(counts) < input.ndim:
        raise ValueError("repeat takes a count for every axis")
    return input.tile(counts)


@rewrite("torch.repeat_interleave", "torch.Tensor.repeat_interleave")
def repeat_interleave(input: Any, repeats: Any, dim: int | None = None) -> Any:
    nothing_to_count = isinstance(repeats, paddle.Tensor) and not repeats.size
    return paddle.repeat_interleave(input, 1 if nothing_to_count else repeats, dim)


@rewrite("torch.diag", "torch.Tensor.diag")
def diag(input: Any, diagonal: int = 0) -> Any:
    return paddle.diag(input, diagonal)


@rewrite("torch.diag_embed", "torch.Tensor.diag_embed")
def diag_embed(input: Any) -> Any:
    at = paddle.arange(input.shape[-1])
    return paddle.where(at.unsqueeze(1) == at, input.unsqueeze(-1), paddle.zeros([], input.dtype))
