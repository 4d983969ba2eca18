"""Reading and writing through an index tensor or a mask, and filling."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.Tensor.copy_")
def copy_(input: Any, src: Any) -> Any:
    input[...] = src.astype(input.dtype).broadcast_to(input.shape)
    return input


@rewrite("torch.index_fill", "torch.Tensor.index_fill")
def index_fill(input: Any, dim: int, index: Any, value: float) -> Any:
    return paddle.index_fill(input.contiguous(), index, dim, value)


@rewrite("torch.Tensor.index_fill_")
def index_fill_(input: Any, dim: int, index: Any, value: float) -> Any:
    return copy_(input, index_fill(input.clone(), dim, index, value))


@rewrite("torch.index_copy", "torch.Tensor.index_copy")
def index_copy(input: Any, dim: int, index: Any, source: Any) -> Any:
    return paddle.index_add(index_fill(input, dim, index, 0), index, dim, source)


@rewrite("torch.Tensor.index_copy_")
def index_copy_(input: Any, dim: int, index: Any, source: Any) -> Any:
    return copy_(input, index_copy(input.clone(), dim, index, source))
