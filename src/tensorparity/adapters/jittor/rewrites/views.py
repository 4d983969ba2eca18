"""Views that broadcast, reorder or split a tensor."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {
    "torch.Tensor.reshape_as": jt.view_as,
    "torch.ravel": jt.flatten,
    "torch.Tensor.ravel": jt.flatten,
    "torch.swapaxes": jt.transpose,
    "torch.Tensor.swapaxes": jt.transpose,
    "torch.Tensor.mT": jt.t,
}


@rewrite("torch.Tensor.expand", "torch.broadcast_to", "torch.Tensor.broadcast_to")
def expand(input: Any, *size: Any) -> Any:
    sizes = size if isinstance(size[0], int) else size[0]
    result = input.expand(sizes)
    if any(wanted not in (-1, result.shape[axis]) for axis, wanted in enumerate(sizes)):
        raise ValueError("only an axis of size 1 can change its size")
    return result


@rewrite("torch.broadcast_tensors")
def broadcast_tensors(*tensors: Any) -> Any:
    widest = functools.reduce(jt.broadcast, tensors)
    return [tensor.broadcast(widest.shape) for tensor in tensors]


@rewrite("torch.meshgrid")
def meshgrid(*tensors: Any, indexing: str = "ij") -> Any:
    axes = list(range(len(tensors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [len(tensors[axis]) for axis in axes]
    lines = [[size if at == axis else 1 for at, size in enumerate(shape)] for axis in axes]
    return [tensor.reshape(lines[i]).broadcast(shape) for i, tensor in enumerate(tensors)]


@rewrite("torch.unflatten", "torch.Tensor.unflatten")
def unflatten(input: Any, dim: int, sizes: Any) -> Any:
    shape, dim = list(input.shape), range(input.ndim)[dim]
    inferred = shape[dim] // abs(math.prod(sizes))
    return input.reshape([*shape[:dim], *(inferred if s == -1 else s for s in sizes), *shape[dim + 1 :]])


@rewrite("torch.Tensor.T")
def reverse_axes(input: Any) -> Any:
    return input.transpose(list(range(input.ndim))[::-1])


@rewrite("torch.t", "torch.Tensor.t")
def t(input: Any) -> Any:
    if input.ndim > 2:
        raise ValueError("t takes a vector or a matrix")
    return reverse_axes(input)


@rewrite("torch.movedim", "torch.Tensor.movedim")
def movedim(input: Any, source: int, destination: int) -> Any:
    axes = list(range(input.ndim))
    axes.insert(range(input.ndim)[destination], axes.pop(source))
    return input.transpose(axes)


@rewrite("torch.select", "torch.Tensor.select")
def select(input: Any, dim: int, index: Any) -> Any:
    return input[(slice(None),) * range(input.ndim)[dim] + (index,)]


@rewrite("torch.narrow", "torch.Tensor.narrow")
def narrow(input: Any, dim: int, start: int, length: int) -> Any:
    start += input.shape[dim] if start < 0 else 0
    if not 0 <= start <= start + length <= input.shape[dim]:
        raise IndexError("the range lies outside the axis")
    return select(input, dim, slice(start, start + length))


@rewrite("torch.split", "torch.Tensor.split")
def split(tensor: Any, split_size_or_sections: Any, dim: int = 0) -> Any:
    return jt.split(tensor, split_size_or_sections, dim) or (tensor,)


@rewrite("torch.chunk", "torch.Tensor.chunk")
def chunk(input: Any, chunks: int, dim: int = 0) -> Any:
    size = input.shape[dim]
    return jt.split(input, -(-size // chunks), dim) if size else (input,) * chunks


@rewrite("torch.tensor_split", "torch.Tensor.tensor_split")
def tensor_split(input: Any, indices_or_sections: Any, dim: int = 0) -> Any:
    size, cuts = input.shape[dim], indices_or_sections
    if isinstance(cuts, int):
        cuts = [part * (size // cuts) + min(part, size % cuts) for part in range(1, cuts)]
    ranges = [range(size)[start:stop] for start, stop in itertools.pairwise([0, *cuts, size])]
    return [narrow(input, dim, part.start, len(part)) for part in ranges]


@rewrite("torch.Tensor.unfold")
def unfold(input: Any, dimension: int, size: int, step: int) -> Any:
    shape, at = list(input.shape), [f"i{axis}" for axis in range(input.ndim)]
    if size > shape[dimension]:
        raise ValueError("the window is longer than the axis")
    shape[dimension] = (shape[dimension] - size) // step + 1
    at[dimension] += f"*{step}+i{input.ndim}"
    return input.reindex([*shape, size], at)
