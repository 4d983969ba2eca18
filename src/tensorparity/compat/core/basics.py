"""The dtypes, `Size`, and what a tensor says of its shape and dtype."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes, operands
from tensorparity.compat.core.registry import attribute, export, export_value
from tensorparity.compat.core.tensor import Tensor

_OTHER_NAMES = dict(
    short="int16",
    int="int32",
    long="int64",
    half="float16",
    float="float32",
    double="float64",
    cfloat="complex64",
    cdouble="complex128",
)

for _name, _dtype in dtypes.BY_NAME.items():
    export_value(_dtype, _name, *(other for other, name in _OTHER_NAMES.items() if name == _name))
export_value(Tensor, "Tensor")
export_value(dtypes.dtype, "dtype")
export_value(dtypes.promote_types, "promote_types")
export_value(dtypes.get_default_dtype, "get_default_dtype")
export_value(dtypes.set_default_dtype, "set_default_dtype")


@export("Size")
class Size(tuple[int, ...]):
    __module__ = "torch"

    def numel(self) -> int:
        return math.prod(self)

    def __getitem__(self, index: Any) -> Any:
        found = tuple.__getitem__(self, index)
        return Size(found) if isinstance(index, slice) else found

    def __add__(self, other: Any) -> Size:
        return Size(tuple.__add__(self, other))

    def __reduce__(self) -> tuple[Any, ...]:
        return Size, (tuple(self),)

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


@attribute("shape")
def shape(self: Tensor) -> Size:
    return Size(self._shape)


@attribute("dtype")
def dtype(self: Tensor) -> dtypes.dtype:
    return self._dtype


@attribute("ndim")
@export("Tensor.dim", "Tensor.ndimension")
def dim(self: Tensor) -> int:
    return len(self._shape)


@export("Tensor.size")
def size(self: Tensor, dim: int | None = None) -> Any:
    if dim is None:
        return Size(self._shape)
    if not self._shape:
        raise IndexError("a tensor of rank 0 has no dimensions")
    return self._shape[operands.axis(dim, len(self._shape))]


@export("numel", "Tensor.numel", "Tensor.nelement")
def numel(input: Tensor) -> int:
    return math.prod(input._shape)


@export("result_type")
def result_type(tensor: operands.Operand, other: operands.Operand) -> dtypes.dtype:
    return operands.result_type(tensor, other)


@export("can_cast")
def can_cast(from_: dtypes.dtype, to: dtypes.dtype) -> bool:
    return from_.kind <= to.kind
