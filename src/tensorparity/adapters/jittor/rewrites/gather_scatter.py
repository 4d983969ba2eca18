"""Reading and writing through an index tensor or a mask, and filling."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .indexing import in_range


def along(input: Any, dim: int, index: Any) -> tuple[Any, ...]:
    return (slice(None),) * range(input.ndim)[dim] + (in_range(index, input.shape[dim]),)


@rewrite("torch.gather", "torch.Tensor.gather")
def gather(input: Any, dim: int, index: Any) -> Any:
    return input.gather(dim, in_range(index, input.shape[dim]))


@rewrite("torch.take_along_dim", "torch.Tensor.take_along_dim")
def take_along_dim(input: Any, indices: Any, dim: int) -> Any:
    others = list(input.shape)
    others[dim] = 1
    return gather(input, dim, indices.broadcast(others))


@rewrite("torch.take", "torch.Tensor.take")
def take(input: Any, index: Any) -> Any:
    return input.flatten()[in_range(index, input.numel())]


@rewrite("torch.index_select", "torch.Tensor.index_select")
def index_select(input: Any, dim: int, index: Any) -> Any:
    return input[along(input, dim, index)]


# scatter and setitem write into the memory of their input, so each of these works on a copy.
@rewrite("torch.scatter", "torch.Tensor.scatter")
def scatter(input: Any, dim: int, index: Any, src: Any) -> Any:
    return input.copy().scatter(dim, index, src if isinstance(src, jt.Var) else jt.array(src, input.dtype))


@rewrite("torch.Tensor.scatter_")
def scatter_(input: Any, dim: int, index: Any, src: Any) -> Any:
    return input.assign(scatter(input, dim, index, src))


@rewrite("torch.scatter_add", "torch.Tensor.scatter_add")
def scatter_add(input: Any, dim: int, index: Any, src: Any) -> Any:
    return input.copy().scatter(dim, index, src, reduce="add")


@rewrite("torch.Tensor.scatter_add_")
def scatter_add_(input: Any, dim: int, index: Any, src: Any) -> Any:
    return input.scatter_(dim, index, src, reduce="add")


@rewrite("torch.index_add", "torch.Tensor.index_add")
def index_add(input: Any, dim: int, index: Any, source: Any) -> Any:
    return input.copy().setitem(along(input, dim, index), source, "add")


@rewrite("torch.Tensor.index_add_")
def index_add_(input: Any, dim: int, index: Any, source: Any) -> Any:
    return input.assign(index_add(input, dim, index, source))


@rewrite("torch.index_copy", "torch.Tensor.index_copy")
def index_copy(input: Any, dim: int, index: Any, source: Any) -> Any:
    return input.copy().setitem(along(input, dim, index), source)


@rewrite("torch.Tensor.index_copy_")
def index_copy_(input: Any, dim: int, index: Any, source: Any) -> Any:
    return input.assign(index_copy(input, dim, index, source))


@rewrite("torch.index_fill", "torch.Tensor.index_fill")
def index_fill(input: Any, dim: int, index: Any, value: float) -> Any:
    return index_copy(input, dim, index, jt.array(value, input.dtype))


@rewrite("torch.Tensor.index_fill_")
def index_fill_(input: Any, dim: int, index: Any, value: float) -> Any:
    return input.assign(index_fill(input, dim, index, value))


@rewrite("torch.Tensor.index_put_")
def index_put_(input: Any, indices: Any, values: Any, accumulate: bool = False) -> Any:
    parts = tuple(in_range(index, input.shape[axis]) for axis, index in enumerate(indices))
    return input.assign(input.setitem(parts, values, "add" if accumulate else "void"))


@rewrite("torch.masked_fill", "torch.Tensor.masked_fill")
def masked_fill(input: Any, mask: Any, value: Any) -> Any:
    input = input.broadcast(mask.shape)
    filling = jt.array(value, input.dtype).broadcast(input.shape)
    return jt.ternary(mask.broadcast(input.shape), filling, input)


@rewrite("torch.Tensor.masked_fill_")
def masked_fill_(input: Any, mask: Any, value: Any) -> Any:
    return input.assign(masked_fill(input, mask, value))


@rewrite("torch.masked_select", "torch.Tensor.masked_select")
def masked_select(input: Any, mask: Any) -> Any:
    return input.broadcast(mask.shape)[mask.broadcast(input.shape)]


@rewrite("torch.Tensor.masked_scatter")
def masked_scatter(input: Any, mask: Any, source: Any) -> Any:
    places = tuple(mask.broadcast(input.shape).where())
    return input.copy().setitem(places, source.flatten()[: len(places[0])])


@rewrite("torch.Tensor.copy_")
def copy_(input: Any, src: Any) -> Any:
    contents = src.cast(input.dtype).broadcast(input.shape)
    if contents.shape != input.shape:
        raise ValueError("the source does not broadcast to the destination")
    return input.assign(contents.clone())


@rewrite("torch.Tensor.fill_diagonal_")
def fill_diagonal_(input: Any, fill_value: float) -> Any:
    rows, columns = input.index()
    return masked_fill_(input, rows == columns, fill_value)
