"""`x[index]`, to read and to write."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Tensor, may_write_privately, write
from tensorparity.compat.ops.constructors import tensor
from tensorparity.compat.ops.filling import overwrite, spread
from tensorparity.compat.ops.picking import Picked
from tensorparity.compat.ops.slicing import position

_MASKS = (dtypes.bool_, dtypes.uint8)


def _is_tuple_in_disguise(index: Any) -> bool:
    """A short list of slices, lists or tensors counts as a tuple, as it did in old NumPy."""
    nested = Tensor, Sequence, slice, np.ndarray
    return (
        isinstance(index, list)
        and len(index) < 32
        and any(part is None or part is ... or isinstance(part, nested) for part in index)
    )


def _part(part: Any) -> Any:
    """An int, a slice, None, an ellipsis, a mask or a tensor of positions."""
    if type(part) in (int, slice) or part is None or part is ...:
        return part
    if isinstance(part, Sequence | np.ndarray | bool | np.bool_):
        made = tensor(part)
        part = (
            made
            if made._dtype in _MASKS
            or (isinstance(part, np.ndarray) and part.size and made._dtype.kind > dtypes.INTEGER)
            else cast(made, dtypes.int64)
        )
    if not isinstance(part, Tensor):
        if not hasattr(part, "__index__"):
            raise IndexError(f"a {type(part).__name__} is not a valid index")
        return operator.index(part)
    if part._dtype.kind > dtypes.INTEGER:
        raise IndexError(
            f"a tensor that is used as an index must hold integers or booleans, not {part._dtype}"
        )
    if part._dtype in _MASKS:
        return cast(part, dtypes.bool_)
    return part if part._shape else operator.index(part)


def _axes_taken(part: Any) -> int:
    if isinstance(part, Tensor) and part._dtype is dtypes.bool_:
        return len(part._shape)
    return 0 if part is None or part is ... else 1


def _split_up(input: Tensor, index: Any) -> tuple[Tensor, dict[int, Tensor]]:
    """The view that the integers and slices select, and the tensors that index it, by their first axis."""
    parts = [
        _part(part)
        for part in (index if isinstance(index, tuple) or _is_tuple_in_disguise(index) else (index,))
    ]
    sizes = input._shape
    skipped = len(sizes) - sum(map(_axes_taken, parts))
    if skipped < 0:
        raise IndexError(f"too many indices for tensor of dimension {len(sizes)}")
    ranges: list[range] = []
    shape: list[int] = []
    tensors: dict[int, Tensor] = {}
    for part in (*parts, ...):
        at = len(ranges)
        if type(part) is int:
            start = position(part, sizes[at], at)
            ranges.append(range(start, start + 1))
        elif type(part) is slice:
            if part.step is not None and part.step <= 0:
                raise ValueError("step must be greater than zero")
            ranges.append(range(sizes[at])[part])
            shape.append(len(ranges[-1]))
        elif part is None:
            shape.append(1)
        else:
            if part is ...:
                whole, skipped = sizes[at : at + skipped], 0
            elif part._shape:
                whole, tensors[len(shape)] = sizes[at : at + _axes_taken(part)], part
            else:  # True or False, on a new axis
                whole, tensors[len(shape)] = (), views.reshaped(part, (1,))
                shape.append(1)
            ranges += map(range, whole)
            shape += whole
    if tensors and tuple(shape) == sizes == tuple(map(len, ranges)):
        return input, tensors
    return views.sliced(input, tuple(ranges), tuple(shape)), tensors


@export("Tensor.__getitem__")
def getitem(self: Tensor, indices: Any) -> Tensor:
    view, tensors = _split_up(self, indices)
    return Picked(view, tensors).read() if tensors else view


def _without_leading_ones(value: Any, rank: int) -> Any:
    if (
        isinstance(value, Tensor)
        and (extra := len(value._shape) - rank) > 0
        and math.prod(value._shape[:extra]) == 1
    ):
        return views.reshaped(value, value._shape[extra:])
    return value


def _masked_fill(input: Tensor, tensors: dict[int, Tensor], value: Any) -> Tensor | None:
    """For one value through one mask, which need not be counted."""
    (at, mask), *others = tensors.items()
    covered = input._shape[at : at + len(mask._shape)]
    if others or input._dtype.is_paired or mask._dtype is not dtypes.bool_ or mask._shape != covered:
        return None
    if isinstance(value, Tensor) and (value._shape or value._dtype.is_paired):
        return None
    mask = views.reshaped(mask, covered + (1,) * (len(input._shape) - at - len(covered)))
    result: Tensor = spread(value, (), input).where(mask, input)
    return result


def _values_for(picked: Picked, value: Any) -> Tensor:
    dtype = picked.whole._dtype
    if isinstance(value, Tensor) and value._shape and value._dtype is not dtype:
        raise RuntimeError(f"index put requires the same dtypes, not {dtype} and {value._dtype}")
    return spread(_without_leading_ones(value, len(picked.shape)), picked.shape, picked.whole)


@export("Tensor.__setitem__")
def setitem(self: Tensor, indices: Any, value: Any) -> None:
    if not isinstance(value, Tensor | int | float | complex | np.number | np.bool_):
        raise TypeError(f"can't assign a {type(value).__name__} to a {self.type()}")
    view, tensors = _split_up(self, indices)
    if not tensors:
        overwrite(view, _without_leading_ones(value, len(view._shape)))
    elif (filled := _masked_fill(view, tensors, value)) is not None:
        write(view, filled)
    else:
        picked = Picked(view, tensors)
        values = _values_for(picked, value)
        if picked.whole is view and 0 not in values._shape and may_write_privately(view, values):
            picked.write_privately(values)
        else:
            write(view, picked.replaced(values, add=False))


@api("index_put", method=True, inplace=True)
def index_put(input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
    if not indices or not all(isinstance(index, Tensor) for index in indices):
        raise TypeError("index_put takes a tuple of tensors as indices")
    tensors, at = {}, 0
    for index in indices:
        tensors[at] = _part(index) if index._shape else index
        at += _axes_taken(tensors[at])
    if at > len(input._shape):
        raise IndexError(f"too many indices for tensor of dimension {len(input._shape)}")
    picked = Picked(input, tensors)
    return picked.replaced(_values_for(picked, values), accumulate)
