"""How functions read their operands: promotion, casts, numbers, axes and broadcasting."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.tensor import Shape, Tensor, base, call, write

Number = bool | int | float | complex
Operand = Tensor | Number


def number(value: Any) -> Number:
    """A Python number, also from NumPy's or from a tensor of one element."""
    if isinstance(value, Tensor | np.generic | np.ndarray):
        return value.item()
    if not isinstance(value, int | float | complex):
        raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")
    return value


def dtype_of_number(value: Any) -> dtypes.dtype:
    value = number(value)
    if isinstance(value, float):
        return dtypes.get_default_dtype()
    if isinstance(value, int):
        return dtypes.bool_ if isinstance(value, bool) else dtypes.int64
    return dtypes.get_default_dtype().to_complex()


def result_type(*operands: Any) -> dtypes.dtype:
    """A tensor of rank 0, and after it a number, counts only if it is of a higher kind than the rest."""
    by_say: list[dtypes.dtype | None] = [None, None, None]
    for operand in operands:
        if isinstance(operand, Tensor):
            say, dtype = 0 if operand._shape else 1, operand._dtype
        else:
            say, dtype = 2, dtype_of_number(operand)
        known = by_say[say]
        by_say[say] = dtype if known is None or known is dtype else dtypes.promote_types(known, dtype)
    result, *others = filter(None, by_say)
    for other in others:
        if other.kind > result.kind:
            result = result.to_complex() if other.is_complex and result.is_floating_point else other
    return result


def floating(dtype: dtypes.dtype) -> dtypes.dtype:
    """The dtype of a result that is never an integer."""
    return dtype if dtype.kind >= dtypes.FLOATING else dtypes.get_default_dtype()


def cast(tensor: Tensor, dtype: dtypes.dtype) -> Tensor:
    """The tensor itself if it has that dtype."""
    if tensor._dtype is dtype:
        return tensor
    if dtype.is_paired:
        kernel = base.cast if tensor._dtype.is_paired else base.as_pair
        result = call(kernel, tensor, dtype.to_real().name, shape=tensor._shape, paired=True)
        return result if tensor._shape or tensor._dtype.is_paired else _one_pair(result)
    if tensor._dtype.is_paired:
        return tensor != 0 if dtype is dtypes.bool_ else cast(tensor.real, dtype)
    return call(base.cast, tensor, dtype.name, shape=tensor._shape)


def _one_pair(tensor: Tensor) -> Tensor:
    return call(base.reshape, tensor, (2,), shape=(), paired=True)


def filled(shape: Shape, value: Number, dtype: dtypes.dtype) -> Tensor:
    if dtype.is_paired:
        return from_array(np.full(shape, value, dtype.name), dtype)
    return call(base.full, shape, value, dtype.name, shape=shape)


def from_array(array: Any, dtype: dtypes.dtype) -> Tensor:
    """A copy of host data, cast to `dtype`."""
    shape = np.shape(array)
    if dtype is dtypes.bfloat16:
        return cast(from_array(array, dtypes.float32), dtype)
    array = np.array(array, dtype.name, order="C")
    if dtype.is_paired:
        array = np.stack([array.real, array.imag], -1)
    return call(base.from_numpy, array, shape=shape, paired=dtype.is_paired)


def as_tensor_of(operand: Any, dtype: dtypes.dtype) -> Tensor:
    return cast(operand, dtype) if isinstance(operand, Tensor) else filled((), number(operand), dtype)


def broadcast_shapes(*shapes: Sequence[int]) -> Shape:
    result = tuple(shapes[0]) if shapes else ()
    for shape in shapes[1:]:
        if shape == result or not shape:
            continue
        extra = len(shape) - len(result)
        pairs = list(zip((1,) * extra + result, (1,) * -extra + tuple(shape), strict=True))
        if any(a != b and 1 not in (a, b) for a, b in pairs):
            raise RuntimeError(f"the shapes {list(result)} and {list(shape)} do not broadcast")
        result = tuple([b if a == 1 else a for a, b in pairs])
    return result


def pointwise(kernel: Callable[..., Any], *arguments: Any) -> Any:
    """`call`, for a result that has the broadcast shape of the tensors among the arguments."""
    shape = broadcast_shapes(*[value._shape for value in arguments if isinstance(value, Tensor)])
    return call(kernel, *arguments, shape=shape)


def axis(dim: Any, rank: int) -> int:
    """Counted from the start. As in PyTorch, rank 0 takes 0 and -1."""
    dim, rank = operator.index(dim), max(rank, 1)
    if not -rank <= dim < rank:
        raise IndexError(f"dimension out of range: expected {-rank} to {rank - 1}, got {dim}")
    return int(dim % rank)


def axes(dim: Any, rank: int) -> Shape:
    """In the order given; all of them for None."""
    if dim is None:
        return tuple(range(rank))
    found = tuple(axis(d, rank) for d in dim) if isinstance(dim, Sequence) else (axis(dim, rank),)
    if len(set(found)) < len(found):
        raise RuntimeError(f"a dimension appears twice in {list(dim)}")
    return found if rank else ()


def integers(sizes: Sequence[Any]) -> Shape:
    """From the `*sizes` of a call that takes `(2, 3)` and `((2, 3),)` alike."""
    if len(sizes) == 1 and isinstance(sizes[0], Sequence):
        sizes = sizes[0]
    return tuple(map(operator.index, sizes))


def update(tensor: Tensor, result: Tensor) -> Tensor:
    """Ends an in-place operation with PyTorch's checks, and returns `tensor`."""
    if result._shape != tensor._shape:
        raise RuntimeError(f"a result of shape {list(result._shape)} does not fit {list(tensor._shape)}")
    if result._dtype.kind > tensor._dtype.kind:
        raise RuntimeError(f"a {result._dtype} result cannot be written into a {tensor._dtype} tensor")
    return write(tensor, cast(result, tensor._dtype))
