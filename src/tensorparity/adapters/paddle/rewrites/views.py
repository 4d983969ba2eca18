"""Views that broadcast, reorder or split a tensor."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

RENAMES = {"torch.movedim": paddle.moveaxis, "torch.Tensor.movedim": paddle.moveaxis}


@rewrite("torch.broadcast_tensors")
def broadcast_tensors(*tensors: Any) -> Any:
    return paddle.broadcast_tensors(tensors)


@rewrite("torch.meshgrid")
def meshgrid(*tensors: Any, indexing: str = "ij") -> Any:
    axes = list(range(len(tensors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [len(tensors[axis]) for axis in axes]
    lines = [[size if at == axis else 1 for at, size in enumerate(shape)] for axis in axes]
    return [tensor.reshape(lines[i]).broadcast_to(shape) for i, tensor in enumerate(tensors)]


@rewrite("torch.Tensor.view_as", "torch.Tensor.reshape_as")
def reshape_as(input: Any, other: Any) -> Any:
    if input.size != other.size:
        raise ValueError("the numbers of elements differ")
    return input.reshape(other.shape) if input.size else paddle.empty(other.shape, input.dtype)


@rewrite("torch.split", "torch.Tensor.split")
def split(tensor: Any, split_size_or_sections: Any, dim: int = 0) -> Any:
    return paddle.compat.split(tensor, split_size_or_sections, dim) if tensor.shape[dim] else (tensor,)


@rewrite("torch.chunk", "torch.Tensor.chunk")
def chunk(input: Any, chunks: int, dim: int = 0) -> Any:
    size = input.shape[dim]
    return paddle.compat.split(input, -(-size // chunks), dim) if size else (input,) * chunks


@rewrite("torch.select", "torch.Tensor.select")
def select(input: Any, dim: int, index: Any) -> Any:
    return input[(slice(None),) * range(input.ndim)[dim] + (index,)]


@rewrite("torch.narrow", "torch.Tensor.narrow")
def narrow(input: Any, dim: int, start: int, length: int) -> Any:
    start += input.shape[dim] if start < 0 else 0
    if not 0 <= start <= start + length <= input.shape[dim]:
        raise IndexError("the range lies outside the axis")
    return select(input, dim, slice(start, start + length))


@rewrite("torch.Tensor.unfold")
def unfold(input: Any, dimension: int, size: int, step: int) -> Any:
    dim = range(input.ndim)[dimension]
    if size > input.shape[dim]:
        raise ValueError("the window is longer than the axis")
    stop = input.shape[dim] - size + 1
    return paddle.stack([select(input, dim, slice(at, at + stop, step)) for at in range(size)], -1)
