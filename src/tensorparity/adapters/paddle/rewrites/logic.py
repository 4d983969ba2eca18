"""Bitwise operations, and selection by a mask."""

from __future__ import annotations

import operator
from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import common_dtype, promoted


@rewrite("torch.Tensor.__and__")
def bitwise_and(x: Any, y: Any) -> Any:
    return x & y if getattr(x, "dtype", None) == getattr(y, "dtype", None) else promoted(operator.and_, x, y)


@rewrite("torch.where")
def where(condition: Any, input: Any = None, other: Any = None) -> Any:
    if input is None:
        return tuple(paddle.nonzero(condition).unbind(1))
    dtype = common_dtype(input, other)
    values = [
        v.astype(dtype) if isinstance(v, paddle.Tensor) else paddle.to_tensor(v, dtype)
        for v in (input, other)
    ]
    return promoted(lambda x, y: paddle.where(condition, x, y), *values)


@rewrite("torch.Tensor.where")
def where_method(input: Any, condition: Any, other: Any) -> Any:
    return where(condition, input, other)
