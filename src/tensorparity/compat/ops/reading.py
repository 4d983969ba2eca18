"""A tensor's values as Python's and NumPy's, and what it says of itself."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.registry import attribute, export
from tensorparity.compat.core.tensor import Tensor, base, native, settle


def to_array(tensor: Tensor) -> Any:
    """A copy, with bfloat16 as float32."""
    if 0 in tensor._shape:
        return np.zeros(tensor._shape, tensor._dtype.name.replace("bfloat16", "float32"))
    settle(native(tensor))
    array = base.to_numpy(tensor._native)
    if tensor._dtype.is_paired:
        array = np.ascontiguousarray(array).view(tensor._dtype.name)
    return array.reshape(tensor._shape)


@export("Tensor.numpy")
def numpy(self: Tensor, *, force: bool = False) -> Any:
    if not force and self.requires_grad and base.is_recording():
        raise RuntimeError("numpy() cannot be called on a tensor that requires grad: use detach().numpy()")
    if self._dtype is dtypes.bfloat16:
        raise TypeError("NumPy has no bfloat16: use float().numpy()")
    return to_array(self)


@export("Tensor.__array__")
def as_array(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Any:
    if copy is False:
        raise ValueError("a tensor becomes an array only as a copy")
    return numpy(self) if dtype is None else numpy(self).astype(dtype, copy=False)


@export("Tensor.__array_wrap__")
def wrap_array(self: Tensor, array: Any, *context: Any) -> Any:
    """As in PyTorch, NumPy's elementwise functions give a tensor for a tensor."""
    array = np.asarray(array)
    return self.new_tensor(array, dtype=dtypes.BY_NAME[array.dtype.name.replace("bool", "uint8")])


@export("Tensor.tolist")
def tolist(self: Tensor) -> Any:
    return to_array(self).tolist()


def _only_element(tensor: Tensor, error: type[Exception]) -> Any:
    if (count := math.prod(tensor._shape)) != 1:
        raise error(f"a tensor of {count} elements cannot be converted to one Python value")
    return to_array(tensor).item()


@export("Tensor.item")
def item(self: Tensor) -> Any:
    return _only_element(self, RuntimeError)


@export("is_nonzero", "Tensor.is_nonzero", "Tensor.__bool__")
def is_nonzero(input: Tensor) -> bool:
    return bool(item(input))


@export("Tensor.__int__")
def as_int(self: Tensor) -> int:
    return int(_only_element(self, ValueError))


@export("Tensor.__float__")
def as_float(self: Tensor) -> float:
    return float(_only_element(self, ValueError))


@export("Tensor.__complex__")
def as_complex(self: Tensor) -> complex:
    return complex(_only_element(self, ValueError))


@export("Tensor.__index__")
def as_index(self: Tensor) -> int:
    if self._dtype.kind > dtypes.INTEGER:
        raise TypeError(f"a {self._dtype} tensor cannot be converted to an index")
    return int(_only_element(self, TypeError))


@export("Tensor.__len__")
def length(self: Tensor) -> int:
    if not self._shape:
        raise TypeError("len() of a 0-d tensor")
    return self._shape[0]


@export("Tensor.__contains__")
def contains(self: Tensor, element: Any, /) -> bool:
    if not isinstance(element, Tensor | int | float | complex | np.number):
        raise RuntimeError(f"a tensor can contain a tensor or a number, not a {type(element).__name__}")
    return bool((self == element).any())


@export("is_tensor")
def is_tensor(obj: Any, /) -> bool:
    return isinstance(obj, Tensor)


@export("is_floating_point", "Tensor.is_floating_point")
def is_floating_point(input: Tensor) -> bool:
    return input._dtype.is_floating_point


@export("is_complex", "Tensor.is_complex")
def is_complex(input: Tensor) -> bool:
    return input._dtype.is_complex


@export("is_signed", "Tensor.is_signed")
def is_signed(input: Tensor) -> bool:
    return input._dtype.is_signed


@export("is_same_size", "Tensor.is_same_size")
def is_same_size(input: Tensor, other: Tensor) -> bool:
    return input._shape == other._shape


@attribute("itemsize")
@export("Tensor.element_size")
def element_size(self: Tensor) -> int:
    return self._dtype.itemsize


@attribute("nbytes")
def nbytes(self: Tensor) -> int:
    return math.prod(self._shape) * self._dtype.itemsize
