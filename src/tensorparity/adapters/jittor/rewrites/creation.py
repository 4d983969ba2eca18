"""Making tensors."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .numpy_exchange import from_numpy

RENAMES = {"torch.long": jt.int64}


def default_dtype(data: Any) -> str:
    """What PyTorch makes of an array, a Python number or nested lists of them."""
    if hasattr(data, "dtype"):
        return str(data.dtype)
    if not isinstance(data, (list, tuple, range)):
        return {bool: "bool", int: "int64", float: "float32"}[type(data)]
    found = {default_dtype(item) for item in data}
    return max(found, key=lambda name: ("float" in name, "int" in name, name), default="float32")


@rewrite("torch.tensor")
def tensor(data: Any, dtype: Any = None, requires_grad: bool = False) -> Any:
    if isinstance(data, jt.Var):
        data = data.clone()
    result = jt.array(data, dtype or default_dtype(data))  # with no dtype, 64 bits become 32
    return result.start_grad() if requires_grad else result.stop_grad()


@rewrite("torch.as_tensor")
def as_tensor(data: Any, dtype: Any = None) -> Any:
    if hasattr(data, "__array_interface__") and not isinstance(data, jt.Var):
        data = from_numpy(data)
    return data.cast(dtype or data.dtype) if isinstance(data, jt.Var) else tensor(data, dtype)


@rewrite("torch.Tensor", "torch.FloatTensor")
def float_tensor(*data: Any) -> Any:
    return jt.empty(data).stop_grad() if isinstance(data[0], int) else as_tensor(data[0], "float32")


@rewrite("torch.LongTensor")
def long_tensor(*data: Any) -> Any:
    return jt.empty(data, dtype="int64") if isinstance(data[0], int) else jt.array(data[0], "int64")


@rewrite("torch.full")
def full(size: Any, fill_value: float, dtype: Any = None) -> Any:
    return tensor(fill_value, dtype).broadcast(size or [1]).stop_grad()


@rewrite("torch.full_like")
def full_like(input: Any, fill_value: float, dtype: Any = None) -> Any:
    return full(input.shape, fill_value, dtype or input.dtype)


@rewrite("torch.ones_like")
def ones_like(input: Any, dtype: Any = None) -> Any:
    return jt.ones(input.shape, dtype=dtype or input.dtype)


@rewrite("torch.empty_like")
def empty_like(input: Any, dtype: Any = None) -> Any:
    return jt.empty(input.shape, dtype=dtype or input.dtype)


@rewrite("torch.Tensor.new_zeros")
def new_zeros(input: Any, *size: Any, dtype: Any = None) -> Any:
    return jt.zeros(*size, dtype=dtype or input.dtype)


@rewrite("torch.Tensor.new_ones")
def new_ones(input: Any, *size: Any, dtype: Any = None) -> Any:
    return jt.ones(*size, dtype=dtype or input.dtype)


@rewrite("torch.Tensor.new_full")
def new_full(input: Any, size: Any, fill_value: float, dtype: Any = None) -> Any:
    return full(size, fill_value, dtype or input.dtype)


@rewrite("torch.Tensor.new_tensor")
def new_tensor(input: Any, data: Any, dtype: Any = None) -> Any:
    return tensor(data, dtype or input.dtype)


@rewrite("torch.eye")
def eye(n: int, m: int | None = None, dtype: Any = None) -> Any:
    if n < 0 or (m or 0) < 0:
        raise ValueError("a size is negative")
    return jt.init.eye((n, n if m is None else m), dtype or "float32")


@rewrite("torch.arange")
def arange(start: float, end: float | None = None, step: float = 1, dtype: Any = None) -> Any:
    start, end = (0, start) if end is None else (start, end)
    if (end - start) / step < 0:
        raise ValueError("the step leads away from the end")
    dtype = dtype or default_dtype([start, end, step])
    steps = jt.index([math.ceil((end - start) / step)], 0).int64()
    return (steps * step + start).cast(dtype)


@rewrite("torch.linspace")
def linspace(start: float, end: float, steps: int, dtype: Any = None) -> Any:
    if steps < 0:
        raise ValueError("steps is negative")
    step = jt.array((end - start) / max(steps - 1, 1), "float64")
    return (jt.index([steps], 0).float64() * step + jt.array(start, "float64")).cast(dtype or "float32")


@rewrite("torch.logspace")
def logspace(start: float, end: float, steps: int, base: float = 10.0, dtype: Any = None) -> Any:
    return (base ** linspace(start, end, steps, "float64")).cast(dtype or "float32")
