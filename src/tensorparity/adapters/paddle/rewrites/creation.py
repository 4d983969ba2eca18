"""Making tensors."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.as_tensor")
def as_tensor(data: Any, dtype: Any = None) -> Any:
    if not isinstance(data, paddle.Tensor):
        shares = hasattr(data, "__dlpack__") and paddle.get_device() == "cpu"
        data = paddle.from_dlpack(data) if shares else paddle.to_tensor(data, dtype)
    return data if dtype in (None, data.dtype) else data.astype(dtype)


@rewrite("torch.Tensor")
def float_tensor(*data: Any) -> Any:
    return (paddle.empty(data) if isinstance(data[0], int) else as_tensor(data[0], paddle.float32)).cpu()


@rewrite("torch.Tensor.new_tensor")
def new_tensor(input: Any, data: Any, dtype: Any = None) -> Any:
    return paddle.to_tensor(data, dtype or input.dtype, input.place)


@rewrite("torch.full")
def full(size: Any, fill_value: float, dtype: Any = None) -> Any:
    return paddle.full(size, fill_value, dtype or {bool: "bool", int: "int64"}.get(type(fill_value)))


@rewrite("torch.arange")
def arange(start: float, end: float | None = None, step: float = 1, dtype: Any = None) -> Any:
    start, end = (0, start) if end is None else (start, end)
    if (end - start) / step < 0:
        raise ValueError("the step leads away from the end")
    return paddle.arange(start, end, step, dtype)


@rewrite("torch.logspace")
def logspace(start: float, end: float, steps: int, base: float = 10.0, dtype: Any = None) -> Any:
    return paddle.logspace(start, end, steps, base, dtype) if steps else paddle.empty([0], dtype)
