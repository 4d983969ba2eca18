"""Runs an elementwise kernel in PyTorch's common dtype, or in a wider one that both frameworks compute in."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.dtypes import float32, float64, int32
from tensorparity.compat.core.graph import Node
from tensorparity.compat.core.operands import (
    Operand,
    as_tensor_of,
    broadcast_shapes,
    cast,
    floating,
    from_array,
    number,
    pointwise,
    result_type,
)
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.core.tensor import Tensor, base, call, constant, native, snapshot, wrap
from tensorparity.compat.core.views import expanded

Kernel = Callable[..., Any]
Formula = Callable[..., Tensor]

_WIDER = {dtypes.float16: float32, dtypes.bfloat16: float32}
_WIDER |= dict.fromkeys([dtypes.bool_, dtypes.uint8, dtypes.int8, dtypes.int16], int32)
_NUMBER_OF_KIND = (bool, int, float, complex)


def wide(dtype: dtypes.dtype) -> dtypes.dtype:
    return _WIDER.get(dtype, dtype)


def operand(value: Any) -> Operand:
    if isinstance(value, np.ndarray) and value.ndim:
        if value.dtype.name not in dtypes.BY_NAME:
            raise TypeError(f"a NumPy array of {value.dtype} cannot be combined with a tensor")
        return from_array(value, dtypes.BY_NAME[value.dtype.name])
    return value if isinstance(value, Tensor) else number(value)


def tensor_only(value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError(f"expected a tensor, not {type(value).__name__}")
    return value


def real_only(name: str, *values: Any) -> None:
    if result_type(*values).is_complex:
        raise RuntimeError(f"{name} takes no complex values")


def floats_only(name: str, tensor: Tensor) -> Tensor:
    if not tensor_only(tensor)._dtype.is_floating_point:
        raise NotImplementedError(f"{name} takes a floating tensor, not one of {tensor._dtype}")
    return tensor


def unary(kernel: Kernel, x: Tensor, *options: Any, floats: bool = True) -> Tensor:
    """With `floats`, integers give the default dtype."""
    dtype = tensor_only(x)._dtype
    if dtype is float32 or dtype is float64:
        return call(kernel, x, *options, shape=x._shape)
    dtype = floating(dtype) if floats else dtype
    return _narrowed(call(kernel, cast(x, wide(dtype)), *options, shape=x._shape), dtype)


def binary(kernel: Kernel, x: Any, y: Any, floats: bool = False) -> Tensor:
    """The kernel gets two tensors of one dtype, or a tensor and a Python number of its kind."""
    if isinstance(x, Tensor) and (x._dtype is float32 or x._dtype is float64):
        if type(y) is float or type(y) is int:
            return call(kernel, x, float(y), shape=x._shape)
        if isinstance(y, Tensor) and y._dtype is x._dtype:
            shape = x._shape if x._shape == y._shape else broadcast_shapes(x._shape, y._shape)
            return call(kernel, x, y, shape=shape)
    x, y = operand(x), operand(y)
    dtype = floating(result_type(x, y)) if floats else result_type(x, y)
    if not isinstance(x, Tensor) and not isinstance(y, Tensor):
        x = as_tensor_of(x, dtype)
    x, y = (
        _widened(value, dtype) if isinstance(value, Tensor) else _NUMBER_OF_KIND[wide(dtype).kind](value)
        for value in (x, y)
    )
    return _narrowed(pointwise(kernel, x, y), dtype)


def promoted(formula: Formula, *values: Any, floats: bool = True) -> Tensor:
    """The formula gets tensors of one dtype, for numbers too. Half precision is rounded once, at the end."""
    operands = [operand(value) for value in values]
    dtype = floating(result_type(*operands)) if floats else result_type(*operands)
    tensors = [
        _widened(value, dtype) if isinstance(value, Tensor) else as_tensor_of(value, wide(dtype))
        for value in operands
    ]
    return _narrowed(formula(*tensors), dtype)


def _widened(tensor: Tensor, dtype: dtypes.dtype) -> Tensor:
    """A tensor of rank 0 keeps its digits beside half precision, as a number does."""
    return cast(cast(tensor, dtype) if tensor._shape else tensor, wide(dtype))


def _narrowed(result: Tensor, dtype: dtypes.dtype) -> Tensor:
    return cast(result, dtype) if result._dtype is wide(dtype) else result


def in_double(formula: Formula, *values: Any) -> Tensor:
    """For rare calls: in float64 no term of a float32 result or gradient leaves the range."""

    def widely(*operands: Tensor) -> Tensor:
        dtype = operands[0]._dtype
        widest = dtypes.promote_types(dtype, float64)
        return cast(formula(*(cast(value, widest) for value in operands)), dtype)

    return promoted(widely, *values)


def differentiated(kernel: Kernel, *rules: Formula) -> Formula:
    return with_rules(functools.partial(pointwise, kernel), *rules)


def with_rules(values: Formula, *rules: Formula) -> Formula:
    """Each operand's rule gives its gradient, from the incoming one and all the operands."""

    def formula(*operands: Tensor) -> Tensor:
        result = values(*map(constant, operands))
        tracked = [at for at, value in enumerate(operands) if value._node is not None]
        if not tracked or not base.is_recording():
            return result
        kept, shape, dtype = list(map(snapshot, operands)), result._shape, result._dtype

        def rule(incoming: list[Any]) -> list[Any]:
            gradient = wrap(incoming[0], shape, dtype, Node(()))
            return [native(expanded(rules[at](gradient, *kept), shape)) for at in tracked]

        inputs = [expanded(kept[at], shape) for at in tracked]
        attached: Tensor = call(
            lambda sources, value: base.custom(sources, [value], rule)[0], inputs, result, shape=shape
        )
        return attached

    return formula


def flat(gradient: Tensor, *operands: Tensor) -> Tensor:
    """The rule of a step function."""
    return as_tensor_of(0, gradient._dtype)


def export_in_place(names: str) -> None:
    """These in-place methods are functions too, as in `torch.exp_(x)`."""
    for name in names.split():
        export_value(getattr(Tensor, f"{name}_"), f"{name}_")
