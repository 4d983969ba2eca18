"""Views that give the same elements another shape or order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from tensorparity.compat.core import dtypes, operands, views
from tensorparity.compat.core.basics import Size
from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.operands import axes, axis, integers
from tensorparity.compat.core.registry import api, attribute, export
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.ops.memory_formats import contiguous


def _inferred(sizes: Shape, count: int) -> Shape:
    """`sizes` for `count` elements, with its -1 worked out."""
    known, shape = math.prod(sizes), sizes
    if sizes.count(-1) == 1 and known:
        shape = tuple([count // -known if size == -1 else size for size in sizes])
    if math.prod(shape) != count or (shape and min(shape) < 0):
        raise RuntimeError(f"shape '{list(sizes)}' is invalid for input of size {count}")
    return shape


def given_once(by_position: Sequence[Any], by_name: Any) -> Shape:
    if bool(by_position) == (by_name is not None):
        raise TypeError("give the sizes or dimensions once, by position or by name")
    return integers(by_position or (by_name,))


@api("reshape", method=True, aliases=True)
def reshape(input: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    return views.reshape(input, _inferred(given_once(sizes, shape), math.prod(input._shape)))


@export("Tensor.view")
def view(self: Tensor, *sizes: Any, size: Any = None, dtype: dtypes.dtype | None = None) -> Tensor:
    """It takes any strides: results are recorded as contiguous, where PyTorch's may follow their input."""
    if dtype is not None or (sizes and isinstance(sizes[0], dtypes.dtype)):
        if (dtype or sizes[0]) is not self._dtype:
            raise not_supported("Tensor.view(dtype), which reads the bits as another dtype")
        return views.reshape(self, self._shape)
    return views.reshape(self, _inferred(given_once(sizes, size), math.prod(self._shape)), always_a_view=True)


@export("Tensor.view_as")
def view_as(self: Tensor, other: Tensor) -> Tensor:
    return view(self, other._shape)


@export("Tensor.reshape_as")
def reshape_as(self: Tensor, other: Tensor) -> Tensor:
    return reshape(self, other._shape)


@api("flatten", method=True, aliases=True)
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    shape = input._shape
    start, stop = axis(start_dim, len(shape)), axis(end_dim, len(shape)) + 1
    if start >= stop:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    if shape and start + 1 == stop:
        return input
    return views.reshape(input, (*shape[:start], math.prod(shape[start:stop]), *shape[stop:]))


@api("ravel", method=True, aliases=True)
def ravel(input: Tensor) -> Tensor:
    return view(contiguous(input), math.prod(input._shape))


@api("unflatten", method=True, aliases=True)
def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    shape, at = input._shape, axis(dim, len(input._shape))
    if not sizes:
        raise RuntimeError("unflatten: sizes must be non-empty")
    return views.reshape(input, (*shape[:at], *_inferred(integers(sizes), shape[at]), *shape[at + 1 :]))


@api("squeeze", method=True, aliases=True)
def squeeze(input: Tensor, dim: Any = None, *more_dims: int) -> Tensor:
    chosen = axes((dim, *more_dims) if more_dims else dim, len(input._shape))
    return views.reshape(input, tuple([n for at, n in enumerate(input._shape) if n != 1 or at not in chosen]))


@api("unsqueeze", method=True, aliases=True)
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    at = axis(dim, len(input._shape) + 1)
    return views.reshape(input, (*input._shape[:at], 1, *input._shape[at:]))


@api("permute", method=True, aliases=True)
def permute(input: Tensor, *order: Any, dims: Any = None) -> Tensor:
    given, rank = given_once(order, dims), len(input._shape)
    if len(given) != rank:
        raise RuntimeError(f"permute takes {rank} dimensions for this tensor, not {len(given)}")
    return views.permute(input, axes(given, rank))


@api("transpose", "swapdims", method=True, aliases=True)
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    rank = len(input._shape)
    swapped = {axis(dim0, rank): axis(dim1, rank), axis(dim1, rank): axis(dim0, rank)}
    return views.permute(input, tuple([swapped.get(at, at) for at in range(rank)]))


@api("swapaxes", method=True, aliases=True)
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    return transpose(input, axis0, axis1)


@attribute("T")
def reversed_axes(self: Tensor) -> Tensor:
    return views.permute(self, tuple(range(len(self._shape)))[::-1])


@api("t", method=True, aliases=True)
def t(input: Tensor) -> Tensor:
    if len(input._shape) > 2:
        raise RuntimeError(f"t() expects a tensor with at most 2 dimensions, not {len(input._shape)}")
    return reversed_axes(input)


@attribute("mT")
def transposed_matrices(self: Tensor) -> Tensor:
    if len(self._shape) == 1:
        raise RuntimeError("mT takes a matrix or a batch of them, not a vector")
    return transpose(self, -1, -2 if self._shape else -1)


@api("movedim", "moveaxis", method=True, aliases=True)
def movedim(input: Tensor, source: Any, destination: Any) -> Tensor:
    rank = len(input._shape)
    old, new = axes(source, rank), axes(destination, rank)
    if len(old) != len(new):
        raise RuntimeError("movedim takes as many destinations as sources")
    order = [at for at in range(rank) if at not in old]
    for place, at in sorted(zip(new, old, strict=True)):
        order.insert(place, at)
    return views.permute(input, tuple(order))


@export("Tensor.expand")
def expand(self: Tensor, *sizes: Any, size: Any = None, implicit: bool = False) -> Tensor:
    refuse("Tensor.expand", implicit=implicit)
    wanted = given_once(sizes, size)
    extra = len(wanted) - len(self._shape)
    kept = [old if new == -1 else new for old, new in zip(self._shape, wanted[extra:], strict=False)]
    shape = (*wanted[:extra], *kept)
    if (
        extra < 0
        or min(shape, default=0) < 0
        or any(old not in (1, new) for old, new in zip(self._shape, kept, strict=True))
    ):
        raise RuntimeError(f"a tensor of shape {list(self._shape)} cannot be expanded to {list(wanted)}")
    return views.expand(self, shape)


@export("Tensor.expand_as")
def expand_as(self: Tensor, other: Tensor) -> Tensor:
    return expand(self, other._shape)


@api("broadcast_to", method=True, aliases=True)
def broadcast_to(input: Tensor, size: Any, *more_sizes: int) -> Tensor:
    return expand(input, size, *more_sizes)


@export("broadcast_shapes")
def broadcast_shapes(*shapes: Any) -> Size:
    return Size(operands.broadcast_shapes(*[integers((shape,)) for shape in shapes]))


def tensors_from(arguments: Sequence[Any]) -> Sequence[Tensor]:
    """From a call that takes `(a, b)` and `([a, b],)` alike."""
    return arguments[0] if len(arguments) == 1 and not isinstance(arguments[0], Tensor) else arguments


@export("broadcast_tensors")
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    shape = operands.broadcast_shapes(*[tensor._shape for tensor in tensors])
    return tuple(tensor if tensor._shape == shape else views.expand(tensor, shape) for tensor in tensors)


@export("meshgrid")
def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    lines = tensors_from(tensors)
    if indexing not in (None, "ij", "xy"):
        raise RuntimeError(f"meshgrid's indexing is 'ij' or 'xy', not {indexing!r}")
    if len({line._dtype for line in lines}) != 1 or any(len(line._shape) > 1 for line in lines):
        raise RuntimeError("meshgrid takes vectors of one dtype")
    order = list(range(len(lines)))
    if indexing == "xy":
        order[:2] = order[:2][::-1]
    shape = tuple(math.prod(lines[at]._shape) for at in order)
    return tuple(
        views.expand(views.reshape(line, tuple(n if at == own else 1 for at, n in enumerate(shape))), shape)
        for line, own in zip(lines, order, strict=True)
    )


def _define_at_least(rank: int, padded: Callable[[Shape], Shape]) -> None:
    @export(f"atleast_{rank}d")
    def at_least(*tensors: Any) -> Any:
        found = [
            x if len(x._shape) >= rank else views.reshape(x, padded(x._shape)) for x in tensors_from(tensors)
        ]
        return found[0] if len(tensors) == 1 and isinstance(tensors[0], Tensor) else tuple(found)


_define_at_least(1, lambda shape: (1,))
_define_at_least(2, lambda shape: (1, *(shape or (1,))))
_define_at_least(3, lambda shape: (1, 1, *shape, 1)[-3:])
