"""Views of a part of a tensor."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from tensorparity.compat.core import views
from tensorparity.compat.core.operands import axis, integers
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Tensor


def axis_of(tensor: Tensor, dim: int, error: type[Exception] = RuntimeError) -> int:
    if not tensor._shape:
        raise error("this needs a tensor with at least one dimension")
    return axis(dim, len(tensor._shape))


def position(index: Any, size: int, at: int) -> int:
    index = operator.index(index)
    if not -size <= index < size:
        raise IndexError(f"index {index} is out of bounds for dimension {at} with size {size}")
    return int(index % size)


@api("narrow", method=True, aliases=True)
def narrow(input: Tensor, dim: int, start: Any, length: int) -> Tensor:
    at, start, length = axis_of(input, dim), operator.index(start), operator.index(length)
    size = input._shape[at]
    if not -size <= start <= size:
        raise IndexError(f"the start {start} is out of range for size {size}")
    start += size if start < 0 else 0
    if not 0 <= length <= size - start:
        raise RuntimeError(f"a length of {length} from {start} does not fit the size {size}")
    return views.along(input, at, range(start, start + length))


@api("narrow_copy", method=True, out=True)
def narrow_copy(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    copy: Tensor = narrow(input, dim, start, length).clone()
    return copy


@api("select", method=True, aliases=True)
def select(input: Tensor, dim: int, index: int) -> Tensor:
    at = axis_of(input, dim, IndexError)
    start = position(index, input._shape[at], at)
    return views.along(input, at, range(start, start + 1), squeezed=True)


@api("unbind", method=True, aliases=True)
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    at = axis_of(input, dim, IndexError)
    return views.split(input, at, [1] * input._shape[at], squeezed=True)


@export("Tensor.__iter__")
def rows(self: Tensor) -> Iterator[Tensor]:
    if not self._shape:
        raise TypeError("iteration over a 0-d tensor")
    return iter(unbind(self))


@api("split_with_sizes", method=True, aliases=True)
def split_with_sizes(input: Tensor, split_sizes: Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    at, sizes = axis_of(input, dim), integers(list(split_sizes))
    if sum(sizes) != input._shape[at] or min(sizes, default=0) < 0:
        raise RuntimeError(f"the sizes {list(sizes)} do not add up to {input._shape[at]}")
    return views.split(input, at, sizes)


@api("split", aliases=True)
def split(tensor: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    if isinstance(split_size_or_sections, Sequence):
        return split_with_sizes(tensor, split_size_or_sections, dim)
    at, each = axis_of(tensor, dim), operator.index(split_size_or_sections)
    size = tensor._shape[at]
    if each < 0 or (size and not each):
        raise RuntimeError(f"a size of {size} cannot be split into parts of {each}")
    return views.split(tensor, at, [min(each, size - start) for start in range(0, size, each or 1)] or [0])


@api("Tensor.split", aliases=True)
def split_method(self: Tensor, split_size: Any, dim: int = 0) -> tuple[Tensor, ...]:
    return split(self, split_size, dim)


@api("chunk", method=True, aliases=True)
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    size, chunks = input._shape[axis_of(input, dim)], operator.index(chunks)
    if chunks <= 0:
        raise RuntimeError(f"chunk takes a positive number of chunks, not {chunks}")
    return split(input, -(-size // chunks) if size else [0] * chunks, dim)


def _cuts(
    given: Any, *, sections: Any = None, indices: Any = None, tensor_indices_or_sections: Any = None
) -> Any:
    found = [value for value in (given, sections, indices, tensor_indices_or_sections) if value is not None]
    if len(found) != 1:
        raise TypeError("give either indices or a number of sections")
    return found[0].tolist() if hasattr(found[0], "tolist") else found[0]


@api("tensor_split", method=True, aliases=True)
def tensor_split(
    input: Tensor, indices_or_sections: Any = None, dim: int = 0, **named: Any
) -> tuple[Tensor, ...]:
    at = axis_of(input, dim)
    size, cuts = input._shape[at], _cuts(indices_or_sections, **named)
    if isinstance(cuts, Sequence):
        bounds = itertools.pairwise([0, *cuts, size])
        return tuple(views.along(input, at, range(size)[start:stop]) for start, stop in bounds)
    if cuts <= 0:
        raise RuntimeError(f"tensor_split takes a positive number of sections, not {cuts}")
    return views.split(input, at, [size // cuts + (part < size % cuts) for part in range(cuts)])


def _define_even_split(name: str, least_rank: int, dim: int) -> None:
    @api(name, method=True, aliases=True)
    def even_split(input: Tensor, indices_or_sections: Any = None, **named: Any) -> tuple[Tensor, ...]:
        if len(input._shape) < least_rank:
            raise RuntimeError(f"{name} takes a tensor with at least {least_rank} dimensions")
        at, cuts = min(dim, len(input._shape) - 1), _cuts(indices_or_sections, **named)
        if isinstance(cuts, int) and (cuts <= 0 or input._shape[at] % cuts):
            raise RuntimeError(f"{name} cannot split a size of {input._shape[at]} into {cuts} equal parts")
        return tensor_split(input, cuts, at)


_define_even_split("hsplit", 1, 1)
_define_even_split("vsplit", 2, 0)
_define_even_split("dsplit", 3, 2)
