"""To the native tensor and back, with gradients."""

from __future__ import annotations

import math
import weakref
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import require_selected
from tensorparity.compat.core.graph import Leaf, Node, ancestors
from tensorparity.compat.core.tensor import Shape, Tensor, base, call, copy_of, native, wrap

# What native code makes of a tensor cannot be followed, so its results may depend on any leaf that it got.
_given: weakref.WeakSet[Leaf] = weakref.WeakSet()


def to_native(tensor: Tensor) -> Any:
    if not isinstance(tensor, Tensor):
        raise ValueError(f"to_native takes a torch.Tensor, not {type(tensor).__name__}")
    copy = copy_of(tensor)  # native code may write to it
    if copy._node is not None:
        _given.update(node for node in ancestors([copy._node]) if isinstance(node, Leaf))
    return base.as_complex(native(copy)) if tensor._dtype.is_paired else native(copy)


def from_native(value: Any, shape: Shape | None = None) -> Tensor:
    tensor = adopted(value)
    if tensor._node is not None:
        tensor._node = Node(tuple(_given))
    if shape is None:
        return copy_of(tensor)
    if math.prod(shape) != math.prod(tensor._shape):
        raise ValueError(f"a tensor of shape {list(tensor._shape)} cannot have the shape {list(shape)}")
    paired = tensor._dtype.is_paired
    return copy_of(call(base.reshape, tensor, (*shape, 2) if paired else shape, shape=shape, paired=paired))


def adopted(value: Any) -> Tensor:
    """A wrapper of this very native tensor, for the length of one call."""
    if not base.is_native(value):
        raise ValueError(f"expected a tensor of {require_selected()}, not {type(value).__name__}")
    held, shape, dtype = base.described(value)
    return wrap(held, shape, dtypes.BY_NAME[dtype], Node(()) if base.is_tracked(held) else None)
