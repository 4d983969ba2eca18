"""Writes that replace all of a tensor: its values, or its shape."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core import views
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.graph import Leaf
from tensorparity.compat.core.leaves import node_of
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, filled
from tensorparity.compat.core.registry import api, export, export_value
from tensorparity.compat.core.tensor import Shape, Tensor, alias_of, base, copy_of, take_place_of, write
from tensorparity.compat.ops import shapes
from tensorparity.compat.ops.creation import fitted, shape_from
from tensorparity.compat.ops.devices import accept_hints, device_of, placed
from tensorparity.compat.ops.memory_formats import laid_out


def spread(value: Any, shape: Shape, target: Tensor) -> Tensor:
    """A number or a tensor, broadcast to `shape`, with the dtype and the device of `target`."""
    if not isinstance(value, Tensor):
        return placed(filled(shape, fitted(value, target._dtype), target._dtype), device_of(target))
    if value._shape != shape and broadcast_shapes(shape, value._shape) != shape:
        raise RuntimeError(f"a value of shape {list(value._shape)} does not broadcast to {list(shape)}")
    return views.expanded(placed(cast(value, target._dtype), device_of(target)), shape)


def overwrite(target: Tensor, value: Any) -> Tensor:
    new = spread(value, target._shape, target)
    if isinstance(value, Tensor) and math.prod(target._shape) in (
        0,
        math.prod((target if target._base is None else target._base)._shape),
    ):
        # The source may be an array's memory, and what is overwritten is due a gradient of 0.
        new = views.joined_to_graph(copy_of(new), target)
    return write(target, new)


@export("Tensor.copy_")
def copy_(self: Tensor, other: Any = None, non_blocking: bool = False, *, src: Any = None) -> Tensor:
    accept_hints(non_blocking=non_blocking)
    return overwrite(self, src if other is None else other)


@export("fill_", "Tensor.fill_")
def fill_(input: Tensor, value: Any) -> Tensor:
    if isinstance(value, Tensor) and value._shape:
        raise RuntimeError(f"fill_ takes a number or a tensor of rank 0, not of rank {len(value._shape)}")
    return overwrite(input, value)


@api("fill")
def fill(input: Tensor, value: Any) -> Tensor:
    return fill_(copy_of(input), value)


@export("zero_", "Tensor.zero_")
def zero_(input: Tensor) -> Tensor:
    return overwrite(input, 0)


def _in_place(make_view: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @functools.wraps(make_view)
    def in_place(self: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        is_leaf = isinstance(node_of(self), Leaf)
        if is_leaf and base.is_recording():
            raise RuntimeError("a leaf tensor that requires grad cannot be changed in place")
        view = make_view(self, *args, **kwargs)
        if is_leaf:
            self.data = view
        else:
            take_place_of(self, view)
            self._base = None if self._base is self else self._base
        return self

    return in_place


for _name in ("squeeze", "unsqueeze", "transpose", "swapaxes", "t"):
    export_value(_in_place(getattr(shapes, _name)), f"Tensor.{_name}_")
export_value(_in_place(shapes.transpose), "Tensor.swapdims_")


@export("Tensor.resize_")
def resize_(self: Tensor, *sizes: Any, size: Any = None, memory_format: Any = None) -> Tensor:
    shape, count = shape_from(sizes, size), math.prod(self._shape)
    if shape == self._shape and memory_format is None:
        return self
    if node_of(self) is not None:
        raise RuntimeError("a tensor that requires grad cannot be resized")
    if self._strides is not None:
        raise RuntimeError(
            "resize_ would read this tensor's memory in another order: call contiguous() first"
        )
    flat, wanted = views.reshape(alias_of(self), (count,)), math.prod(shape)
    if wanted > count:
        flat = torch.cat([flat, filled((wanted - count,), 0, self._dtype)])
    take_place_of(self, alias_of(views.reshape(views.along(flat, 0, range(wanted)), shape)))
    return laid_out(self, memory_format)


@export("resize_as_", "Tensor.resize_as_")
def resize_as_(input: Tensor, the_template: Tensor, *, memory_format: Any = None) -> Tensor:
    return resize_(input, the_template._shape, memory_format=memory_format)


@export("Tensor.set_")
def set_(
    self: Tensor,
    source: Tensor | None = None,
    storage_offset: Any = None,
    size: Any = None,
    stride: Any = None,
) -> Tensor:
    refuse("Tensor.set_", storage_offset=storage_offset, size=size, stride=stride)
    if source is not None and source._dtype is not self._dtype:
        raise RuntimeError(f"a {self._dtype} tensor cannot take the memory of a {source._dtype} one")
    self.data = filled((0,), 0, self._dtype) if source is None else source
    return self
