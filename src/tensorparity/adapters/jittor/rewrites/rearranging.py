"""Copies that repeat, reverse, join or mask out elements."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .shapes import cat

RENAMES = {"torch.tile": jt.repeat, "torch.Tensor.tile": jt.repeat, "torch.Tensor.diagonal": jt.diagonal}


@rewrite("torch.Tensor.repeat")
def repeat(input: Any, *repeats: Any) -> Any:
    counts = repeats if isinstance(repeats[0], int) else repeats[0]
    if len(counts) < input.ndim:
        raise ValueError("repeat takes a count for every axis")
    return input.repeat(counts)


@rewrite("torch.repeat_interleave", "torch.Tensor.repeat_interleave")
def repeat_interleave(input: Any, repeats: Any, dim: int | None = None) -> Any:
    input, dim = (input.flatten(), 0) if dim is None else (input, range(input.ndim)[dim])
    if isinstance(repeats, int):
        return input.repeat_interleave(repeats, dim)
    repeats = repeats.broadcast([input.shape[dim]])
    most = repeats.max().item() if repeats.numel() else 0
    index = (jt.index([len(repeats), most], 1) < repeats.unsqueeze(1)).where()[0]
    return input[(slice(None),) * dim + (index,)]


@rewrite("torch.flip", "torch.Tensor.flip")
def flip(input: Any, dims: Any) -> Any:
    return input.flip([dims] if isinstance(dims, int) else list(dims))


@rewrite("torch.roll", "torch.Tensor.roll")
def roll(input: Any, shifts: Any, dims: Any = None) -> Any:
    if dims is None:
        return roll(input.flatten(), shifts, 0).reshape(input.shape)
    axes = [range(input.ndim)[dim] for dim in ([dims] if isinstance(dims, int) else dims)]
    return input.roll(shifts, axes) if input.numel() else input.clone()


@rewrite("torch.rot90", "torch.Tensor.rot90")
def rot90(input: Any, k: int = 1, dims: Any = (0, 1)) -> Any:
    for _ in range(k % 4):
        input = input.flip(dims[1]).transpose(*dims)
    return input


@rewrite("torch.diag_embed", "torch.Tensor.diag_embed")
def diag_embed(input: Any) -> Any:
    at, rank = [f"i{axis}" for axis in range(input.ndim)], input.ndim
    return input.reindex([*input.shape, input.shape[-1]], at, overflow_conditions=[f"i{rank - 1}!=i{rank}"])


@rewrite("torch.diag", "torch.Tensor.diag")
def diag(input: Any, diagonal: int = 0) -> Any:
    return jt.diagonal(input, diagonal) if input.ndim == 2 else jt.diag(input, diagonal)


@rewrite("torch.hstack")
def hstack(tensors: Any) -> Any:
    return cat(tensors, 0 if tensors[0].ndim == 1 else 1)


@rewrite("torch.vstack")
def vstack(tensors: Any) -> Any:
    return cat([part.unsqueeze(0) if part.ndim == 1 else part for part in tensors])
