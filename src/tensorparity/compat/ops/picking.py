"""Elements picked by tensors of positions and by masks. All of it comes down to the rows of a matrix."""

from __future__ import annotations

import math

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import broadcast_shapes, cast
from tensorparity.compat.core.tensor import (
    Shape,
    Tensor,
    call,
    copy_of,
    is_private,
    native,
    wrap,
    write_privately,
)
from tensorparity.compat.ops.creation import counting
from tensorparity.compat.ops.reading import to_array

kernel = kernels("picking")


def checked(index: Tensor, size: int, error: type[Exception] = IndexError, from_end: bool = True) -> Tensor:
    """As int64, counted from the start. Both frameworks would read and write outside their memory."""
    index = cast(index, dtypes.int64)
    if 0 in index._shape:
        return index
    positions = to_array(index)
    least, largest = int(positions.min()), int(positions.max())
    if largest >= size or least < (-size if from_end else 0):
        raise error(f"index {largest if largest >= size else least} is out of bounds for size {size}")
    return index if least >= 0 else index + (index < 0) * size


def flat(tensor: Tensor) -> Tensor:
    return tensor if len(tensor._shape) == 1 else views.reshaped(tensor, (math.prod(tensor._shape),))


def true_places(mask: Tensor) -> Tensor:
    """Counted along the flattened mask."""
    places: Tensor = counting(0) if 0 in mask._shape else call(kernel.true_places, flat(mask))
    return places


def _blocks(tensor: Tensor, start: int, stop: int) -> Shape:
    """The sizes of the native tensor before, in and after these axes."""
    shape = (*tensor._shape, 2) if tensor._dtype.is_paired else tensor._shape
    return math.prod(shape[:start]), math.prod(shape[start:stop]), math.prod(shape[stop:])


def taken(tensor: Tensor, start: int, stop: int, index: Tensor) -> Tensor:
    """The axes from `start` to `stop`, read as one, give way to those of the checked `index`."""
    shape, paired = (*tensor._shape[:start], *index._shape, *tensor._shape[stop:]), tensor._dtype.is_paired
    if 0 in shape:
        return views.reshaped(tensor, shape)
    blocks, held = _blocks(tensor, start, stop), (*shape, 2) if paired else shape
    if is_private(tensor):
        rows = kernel.take(tensor._native, blocks, native(flat(index)), held)
        return wrap(views.parts.own_copy(rows), shape, tensor._dtype)
    result: Tensor = call(kernel.take, tensor, blocks, flat(index), held, shape=shape, paired=paired)
    return result


def _as_rows(tensor: Tensor, start: int, stop: int, index: Tensor) -> tuple[Shape, Tensor]:
    before, size, after = _blocks(tensor, start, stop)
    rows = (
        flat(index)
        if before == 1
        else flat(views.reshaped(counting(before, 0, size), (before, 1)) + flat(index))
    )
    return (before * size, after), rows


def with_rows(
    tensor: Tensor, start: int, stop: int, index: Tensor, values: Tensor, add: bool = False
) -> Tensor:
    """`tensor`, with `values` in place of what `taken` reads, or added to it."""
    paired = tensor._dtype.is_paired
    if 0 in values._shape:
        return views.joined_to_graph(copy_of(tensor), values)
    matrix, index = _as_rows(tensor, start, stop, index)
    put = kernel.add_rows if add else kernel.put_rows
    result: Tensor = call(put, tensor, matrix, index, values, shape=tensor._shape, paired=paired)
    return result


class Picked:
    """What tensors select of `whole`. Each is given by its first axis."""

    def __init__(self, whole: Tensor, tensors: dict[int, Tensor]) -> None:
        indexed: list[int] = []
        for turn, (at, given) in enumerate(tensors.items()):
            index, count = self._positions(whole._shape, at, given)
            if turn:
                try:
                    broadcast_shapes(self.index._shape, index._shape)
                except RuntimeError as error:
                    raise IndexError(f"the indexing tensors do not fit together: {error}") from None
                index = self.index * math.prod(whole._shape[at : at + count]) + index
            self.index: Tensor = index
            indexed += range(at, at + count)
        self.order: Shape | None = None
        self.start = indexed[0]
        if indexed[-1] - indexed[0] >= len(indexed):  # those that stand apart go first
            self.order, self.start = (
                (*indexed, *(at for at in range(len(whole._shape)) if at not in indexed)),
                0,
            )
        self.whole = whole if self.order is None else views.permuted(whole, self.order)
        self.stop = self.start + len(indexed)
        self.shape = (*self.whole._shape[: self.start], *self.index._shape, *self.whole._shape[self.stop :])

    @staticmethod
    def _positions(shape: Shape, at: int, index: Tensor) -> tuple[Tensor, int]:
        """With the number of axes along which they count."""
        if index._dtype is not dtypes.bool_:
            return checked(index, shape[at]), 1
        if index._shape != shape[at : at + len(index._shape)]:
            raise IndexError(
                f"a mask of shape {list(index._shape)} does not match {list(shape)} at index {at}"
            )
        return true_places(index), len(index._shape)

    def read(self) -> Tensor:
        return taken(self.whole, self.start, self.stop, self.index)

    def write_privately(self, values: Tensor) -> None:
        matrix, rows = _as_rows(self.whole, self.start, self.stop, self.index)
        write_privately(
            self.whole, lambda own, part: kernel.write_rows(own, matrix, native(rows), native(part)), values
        )

    def replaced(self, values: Tensor, add: bool) -> Tensor:
        result = with_rows(self.whole, self.start, self.stop, self.index, values, add)
        return result if self.order is None else views.permuted(result, views.inverse(self.order))
