"""What a tensor says of itself, and casts."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity import rewrite

TYPE_NAMES = dict(
    float32="Float", float64="Double", float16="Half", int32="Int", int64="Long", uint8="Byte", bool="Bool"
)


@rewrite("torch.Tensor.type")
def tensor_type(input: Any, dtype: Any = None) -> Any:
    if dtype is not None:
        return input.astype(dtype)
    name = TYPE_NAMES[str(input.dtype).removeprefix("paddle.")]
    return f"torch.{'cuda.' if input.place.is_gpu_place() else ''}{name}Tensor"


@rewrite("torch.Tensor.__bool__")
def truth(input: Any) -> bool:
    return bool(input.item())


@rewrite("torch.Tensor.numel")
def numel(input: Any) -> int:
    return math.prod(input.shape)


@rewrite("torch.Tensor.is_sparse")
def is_sparse(input: Any) -> bool:
    return bool(paddle.Tensor.is_sparse(input))
