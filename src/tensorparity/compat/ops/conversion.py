"""A tensor in another dtype, or on another device."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, copy_of
from tensorparity.compat.ops.constructors import type_name, type_named
from tensorparity.compat.ops.creation import Dtype, dtype_or
from tensorparity.compat.ops.devices import accept_hints, device_of, placed, preserve_format
from tensorparity.compat.ops.memory_formats import is_contiguous, laid_out


def _converted(
    tensor: Tensor, device: Any, dtype: dtypes.dtype, memory_format: Any = None, copy: bool = False
) -> Tensor:
    result = placed(cast(tensor, dtype), device)
    if result is tensor:
        if not copy and (memory_format in (None, preserve_format) or is_contiguous(tensor, memory_format)):
            return tensor
        result = copy_of(tensor)
    return laid_out(result, memory_format, tensor)


@export("Tensor.to")
def to(
    self: Tensor,
    *args: Any,
    device: Any = None,
    dtype: Dtype = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: Any = None,
    other: Tensor | None = None,
) -> Tensor:
    rest: list[Any] = list(args) if other is None else [other, *args]
    if rest and isinstance(rest[0], Tensor):
        device, dtype = device_of(rest[0]), rest.pop(0)._dtype
    else:
        if rest and not isinstance(rest[0], dtypes.dtype | type):
            device = rest.pop(0)
        if rest and not isinstance(rest[0], bool):
            dtype = rest.pop(0)
    if len(rest) > 2:
        raise TypeError("to() takes a device, a dtype or both, or a tensor, and then non_blocking and copy")
    non_blocking, copy = [*rest, *[non_blocking, copy][len(rest) :]][:2]
    accept_hints(non_blocking=non_blocking)
    return _converted(self, device, dtype_or(dtype, self._dtype), memory_format, copy)


@export("Tensor.cpu")
def cpu(self: Tensor, memory_format: Any = None) -> Tensor:
    return _converted(self, "cpu", self._dtype, memory_format)


@export("Tensor.cuda")
def cuda(self: Tensor, device: Any = None, non_blocking: bool = False, memory_format: Any = None) -> Tensor:
    accept_hints(non_blocking=non_blocking)
    return _converted(self, "cuda" if device is None else device, self._dtype, memory_format)


@export("Tensor.type")
def type_(self: Tensor, dtype: Any = None, non_blocking: bool = False, *, memory_format: Any = None) -> Any:
    accept_hints(non_blocking=non_blocking)
    if dtype is None:
        return type_name(self)
    if isinstance(dtype, dtypes.dtype) or dtype in (bool, int, float):
        return _converted(self, None, dtype_or(dtype), memory_format)
    wanted = type_named(dtype)
    return _converted(self, "cuda" if wanted.is_cuda else "cpu", wanted.dtype, memory_format)


@export("Tensor.type_as")
def type_as(self: Tensor, other: Tensor) -> Tensor:
    return _converted(self, device_of(other), other._dtype)


@export("Tensor.pin_memory")
def pin_memory(self: Tensor, device: Any = None) -> Tensor:
    """It only makes PyTorch faster."""
    refuse("Tensor.pin_memory", device=device)
    return self


def _define_cast(name: str, dtype: dtypes.dtype) -> None:
    @export(f"Tensor.{name}")
    def method(self: Tensor, memory_format: Any = None) -> Tensor:
        return _converted(self, None, dtype, memory_format)


for _name, _dtype in dict(
    bool=dtypes.bool_,
    byte=dtypes.uint8,
    char=dtypes.int8,
    short=dtypes.int16,
    int=dtypes.int32,
    long=dtypes.int64,
    half=dtypes.float16,
    bfloat16=dtypes.bfloat16,
    float=dtypes.float32,
    double=dtypes.float64,
    cfloat=dtypes.complex64,
    cdouble=dtypes.complex128,
).items():
    _define_cast(_name, _dtype)
