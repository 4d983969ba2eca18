"""The names by which a `.pt` file speaks of its tensors."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.runtime.host import from_stored

_KINDS = "Bool Byte Char Short Int Long Half BFloat16 Float Double ComplexFloat ComplexDouble".split()
STORAGE_OF = {
    dtype: export_value(type(f"{kind}Storage", (), {"__module__": "torch", "dtype": dtype}), f"{kind}Storage")
    for kind, dtype in zip(_KINDS, dtypes.BY_NAME.values(), strict=True)
}


class Storage(NamedTuple):
    dtype: dtypes.dtype
    array: Any  # None while a file of the old format is read only for the dtypes of its storages
    tensors: dict[tuple[int, Shape, Shape], Tensor]


def _rebuild_tensor_v2(
    storage: Storage, offset: int, shape: Shape, strides: Shape, requires_grad: bool = False, *rest: Any
) -> Any:
    if any(rest[1:]):
        raise ValueError(f"a tensor has flags that the library cannot apply: {rest[1:]}")
    if storage.array is None:
        return from_stored(np.zeros(0), dtypes.float32)
    layout = offset, tuple(shape), tuple(strides)
    if layout not in storage.tensors:
        size = storage.array.itemsize
        if not storage.array.size and all(shape):
            raise ValueError(f"a tensor of shape {list(shape)} has no data")
        # This constructor refuses a layout that reaches outside the buffer, unless that is empty.
        array: Any = np.ndarray(
            shape, storage.array.dtype, storage.array, offset * size, [s * size for s in strides]
        )
        storage.tensors[layout] = from_stored(array, storage.dtype)
    return storage.tensors[layout].detach().requires_grad_(requires_grad)


def _rebuild_parameter(data: Tensor, requires_grad: bool, *hooks_and_state: Any) -> Parameter:
    del hooks_and_state
    return Parameter(data, requires_grad)


def _rebuild_from_type_v2(function: Any, kind: type, arguments: tuple[Any, ...], state: Any) -> Any:
    """A tensor on which the user had set attributes."""
    del kind, state
    return function(*arguments)


REBUILDERS = {
    "torch._utils._rebuild_tensor": _rebuild_tensor_v2,
    "torch._utils._rebuild_tensor_v2": _rebuild_tensor_v2,
    "torch._utils._rebuild_parameter": _rebuild_parameter,
    "torch._utils._rebuild_parameter_with_state": _rebuild_parameter,
    "torch._tensor._rebuild_from_type_v2": _rebuild_from_type_v2,
}
for _function in (_rebuild_tensor_v2, _rebuild_parameter):  # a file names them as PyTorch does
    export_value(_function, f"_utils.{_function.__name__}").__module__ = "torch._utils"
