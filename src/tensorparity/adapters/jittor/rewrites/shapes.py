"""Shapes and views."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


@rewrite("torch.squeeze", "torch.Tensor.squeeze")
def squeeze(input: Any, dim: int | None = None) -> Any:
    axes = range(input.ndim) if dim is None else [range(input.ndim)[dim]]
    return input.reshape(
        [size for axis, size in enumerate(input.shape) if size != 1 or axis not in axes] or [1]
    )


@rewrite("torch.Tensor.squeeze_")
def squeeze_(input: Any, dim: int | None = None) -> Any:
    return input.assign(squeeze(input, dim))


@rewrite("torch.unsqueeze", "torch.Tensor.unsqueeze")
def unsqueeze(input: Any, dim: int) -> Any:
    return input.unsqueeze(range(input.ndim + 1)[dim])


@rewrite("torch.Tensor.unsqueeze_")
def unsqueeze_(input: Any, dim: int) -> Any:
    return input.assign(unsqueeze(input, dim))


@rewrite("torch.permute", "torch.Tensor.permute")
def permute(input: Any, *dims: Any) -> Any:
    order = dims if isinstance(dims[0], int) else dims[0]
    return jt.transpose(input, [range(input.ndim)[dim] for dim in order])


@rewrite("torch.cat")
def cat(tensors: Any, dim: int = 0) -> Any:
    names = [str(part.dtype) for part in tensors]
    dtype = max(names, key=lambda name: ("float" in name, "int" in name, int(name.strip("abfilnotu") or 0)))
    parts = [part for part in tensors if part.shape != (0,)] or tensors
    return jt.concat([part.cast(dtype) for part in parts], dim).cast(dtype)


@rewrite("torch.stack")
def stack(tensors: Any, dim: int = 0) -> Any:
    return cat([part.unsqueeze(dim) for part in tensors], dim)
