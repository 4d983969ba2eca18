"""Tensors from Python's and NumPy's data, and the old tensor types such as `FloatTensor`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.basics import Size
from tensorparity.compat.core.operands import cast, dtype_of_number, filled, from_array
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor, constant, copy_of, wrap
from tensorparity.compat.ops import devices
from tensorparity.compat.ops.creation import Dtype, beside, dtype_or, finished, shape_from
from tensorparity.compat.ops.devices import placed, strided

_PYTHON_NUMBERS = frozenset([bool, int, float, complex])
_TYPE_NAMES = dict(
    bool="Bool",
    uint8="Byte",
    int8="Char",
    int16="Short",
    int32="Int",
    int64="Long",
    float16="Half",
    bfloat16="BFloat16",
    float32="Float",
    float64="Double",
    complex64="ComplexFloat",
    complex128="ComplexDouble",
)


def _dtype_of_array(array: Any) -> dtypes.dtype:
    if array.dtype.name not in dtypes.BY_NAME:
        raise TypeError(f"an array of {array.dtype} cannot become a tensor: cast it with astype()")
    return dtypes.BY_NAME[array.dtype.name]


def _plain(data: Any, found: set[dtypes.dtype]) -> Any:
    """Nested lists of numbers and arrays. Their dtypes are added to `found`."""
    if isinstance(data, Tensor):
        if data.numel() != 1:
            raise ValueError("only tensors of one element can stand for numbers in a list: use torch.stack")
        found.add(data._dtype)
        return data.item()
    if isinstance(data, np.ndarray | np.generic):
        found.add(_dtype_of_array(data))
        return data
    if isinstance(data, int | float | complex):
        found.add(dtype_of_number(data))
        return data
    if isinstance(data, str | bytes | dict) or not hasattr(data, "__getitem__"):
        kind = TypeError if isinstance(data, str | bytes) else RuntimeError
        raise kind(f"a tensor cannot be made of a {type(data).__name__}")
    items = list(data)
    if (kinds := set(map(type, items))) <= _PYTHON_NUMBERS:
        found.update(dtype_of_number(kind()) for kind in kinds)
        return items
    return [_plain(item, found) for item in items]


def _from_host(data: Any, dtype: Dtype) -> Tensor:
    found: set[dtypes.dtype] = set()
    plain = _plain(data, found)
    chosen = dtype_or(dtype, functools.reduce(dtypes.promote_types, found) if found else None)
    return from_array(plain, chosen)


@export("tensor")
def tensor(
    data: Any,
    *,
    dtype: Dtype = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    if isinstance(data, Tensor):
        fresh = cast(copy_of(constant(data)), dtype_or(dtype, data._dtype))
    else:
        fresh = _from_host(data, dtype)
    return finished(fresh, None, device, pin_memory, requires_grad)


@export("from_numpy")
def from_numpy(ndarray: Any) -> Tensor:
    """Where the framework shares the array's memory, it does so until the tensor is written to."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(ndarray).__name__}")
    dtype = _dtype_of_array(ndarray)
    shared = devices.kernel.sharing(ndarray) if ndarray.dtype.isnative else None
    return placed(from_array(ndarray, dtype), "cpu") if shared is None else wrap(shared, ndarray.shape, dtype)


@export("as_tensor")
def as_tensor(data: Any, dtype: Dtype = None, device: Any = None) -> Tensor:
    if isinstance(data, np.ndarray) and (dtype is None or data.dtype.name == dtype_or(dtype).name):
        return placed(from_numpy(data), devices.get_default_device() if device is None else device)
    made = cast(data, dtype_or(dtype, data._dtype)) if isinstance(data, Tensor) else _from_host(data, dtype)
    return placed(made, device)


@export("asarray")
def asarray(
    obj: Any,
    *,
    dtype: Dtype = None,
    device: Any = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    result = as_tensor(obj, dtype, device)
    if copy is False and result is not obj:
        raise ValueError("asarray(copy=False) takes only a tensor that has the dtype and the device already")
    result = copy_of(result) if copy else result
    if requires_grad is None or requires_grad == result.requires_grad:
        return result
    changed: Tensor = result.requires_grad_() if requires_grad else result.detach()
    return changed


@export("Tensor.new_tensor")
def new_tensor(
    self: Tensor,
    data: Any,
    *,
    dtype: Dtype = None,
    device: Any = None,
    requires_grad: bool = False,
    layout: Any = None,
    pin_memory: bool = False,
) -> Tensor:
    fresh = tensor(data, dtype=dtype_or(dtype, self._dtype))
    return finished(fresh, layout, beside(self, device), pin_memory, requires_grad)


def _of_sizes_or_data(arguments: Sequence[Any], dtype: dtypes.dtype, device: Any) -> Tensor:
    first = arguments[0] if arguments else 0
    if len(arguments) > 1 or isinstance(first, Size | int | np.integer):
        return placed(filled(shape_from(arguments or (0,)), 0, dtype), device)
    if isinstance(first, Tensor):
        if first._dtype is not dtype:
            raise TypeError(f"expected a tensor of {dtype}, not of {first._dtype}: use .to()")
        alias: Tensor = first.view(first._shape)
        return alias
    if isinstance(first, float | np.floating):
        raise TypeError(f"the data must be a sequence, not a {type(first).__name__}: use torch.tensor")
    return as_tensor(first, dtype, device)


@export("Tensor.new")
def new(self: Tensor, *args: Any, device: Any = None) -> Tensor:
    return _of_sizes_or_data(args, self._dtype, beside(self, device))


class TensorType(type):
    """`torch.FloatTensor` and its kin, which make tensors and also serve `isinstance`."""

    dtype: dtypes.dtype
    is_cuda: bool

    def __call__(cls, *args: Any, device: Any = None) -> Any:
        own = "cuda" if cls.is_cuda else "cpu"
        if device is not None and devices.device(device).type != own:
            raise RuntimeError(f"{cls.__name__} makes tensors on the {own}, not on {device}")
        return _of_sizes_or_data(args, cls.dtype, own if device is None else device)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and type_of(instance) is cls


TYPES: dict[str, TensorType] = {}
for _dtype, _name in _TYPE_NAMES.items():
    for _module in ("torch", "torch.cuda"):
        _members = dict(
            dtype=dtypes.BY_NAME[_dtype], is_cuda="cuda" in _module, layout=strided, __module__=_module
        )
        _path = f"{_module}.{_name}Tensor"
        TYPES[_path] = TensorType(f"{_name}Tensor", (), _members)
        if "Complex" not in _name:
            export_value(TYPES[_path], _path.removeprefix("torch."))


def type_name(tensor: Tensor) -> str:
    return f"torch.{'cuda.' if devices.is_cuda(tensor) else ''}{_TYPE_NAMES[tensor._dtype.name]}Tensor"


def type_of(tensor: Tensor) -> TensorType:
    return TYPES[type_name(tensor)]


def type_named(name: Any) -> TensorType:
    if isinstance(name, TensorType):
        return name
    if name is Tensor or name == "torch.Tensor":
        name = f"torch.{_TYPE_NAMES[dtypes.get_default_dtype().name]}Tensor"
    if name not in TYPES:
        raise ValueError(f"{name!r} is not a type of tensor")
    return TYPES[name]


@export("set_default_tensor_type")
def set_default_tensor_type(t: Any, /) -> None:
    chosen = type_named(t)
    devices.set_default_device("cuda" if chosen.is_cuda else "cpu")
    dtypes.set_default_dtype(chosen.dtype)
