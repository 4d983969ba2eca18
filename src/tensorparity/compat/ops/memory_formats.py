"""Strides and copies. A tensor records PyTorch's strides, whatever the framework does with memory."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import views
from tensorparity.compat.core.operands import axis
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Shape, Tensor, copy_of
from tensorparity.compat.ops import devices
from tensorparity.compat.ops.devices import contiguous_format, preserve_format

_OUTERMOST_FIRST = {devices.channels_last: (0, 2, 3, 1), devices.channels_last_3d: (0, 2, 3, 4, 1)}


def _order(memory_format: Any, rank: int) -> Shape:
    if memory_format is contiguous_format:
        return tuple(range(rank))
    if memory_format not in _OUTERMOST_FIRST:
        raise TypeError(f"{memory_format!r} is not a memory format that a tensor can have")
    return _OUTERMOST_FIRST[memory_format]


def laid_out(fresh: Tensor, memory_format: Any, model: Tensor | None = None) -> Tensor:
    """Gives a new tensor the strides of that format. To preserve one is to follow `model`."""
    shape = fresh._shape
    if memory_format is None or memory_format is preserve_format:
        if model is None or (strides := model._strides) is None or 0 in strides:
            return fresh
        order = tuple(sorted(range(len(shape)), key=lambda at: -strides[at]))
    elif len(order := _order(memory_format, len(shape))) != len(shape):
        raise RuntimeError(f"{memory_format} needs a tensor of rank {len(order)}")
    dense = views.contiguous_strides(tuple(shape[at] for at in order))
    fresh._strides = views.unless_contiguous(shape, tuple(dense[order.index(at)] for at in range(len(shape))))
    return fresh


@export("Tensor.stride")
def stride(self: Tensor, dim: int | None = None) -> Any:
    strides = views.strides_of(self)
    return strides if dim is None else strides[axis(dim, len(strides))]


@export("Tensor.is_contiguous")
def is_contiguous(self: Tensor, memory_format: Any = contiguous_format) -> bool:
    if memory_format is contiguous_format or memory_format is preserve_format:
        return self._strides is None
    if len(order := _order(memory_format, len(self._shape))) != len(self._shape):
        return False
    shape, strides = (tuple(sizes[at] for at in order) for sizes in (self._shape, views.strides_of(self)))
    return views.unless_contiguous(shape, strides) is None


@export("Tensor.contiguous")
def contiguous(self: Tensor, memory_format: Any = contiguous_format) -> Tensor:
    return self if is_contiguous(self, memory_format) else laid_out(copy_of(self), memory_format)


@api("clone", method=True)
def clone(input: Tensor, *, memory_format: Any = None) -> Tensor:
    return laid_out(copy_of(input), memory_format, input)
