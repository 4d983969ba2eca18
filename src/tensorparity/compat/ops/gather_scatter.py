"""Reading and writing along one axis through a tensor of positions, and through a mask."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.operands import axis, broadcast_shapes
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.ops.creation import counting
from tensorparity.compat.ops.filling import spread
from tensorparity.compat.ops.picking import checked, flat, kernel, taken, true_places, with_rows
from tensorparity.compat.ops.reducing_rows import reduced_into


def _ranked(tensor: Tensor) -> Tensor:
    return tensor if tensor._shape else flat(tensor)


def _positions(
    index: Tensor, size: int, error: type[Exception] = IndexError, from_end: bool = False
) -> Tensor:
    if index._dtype not in (dtypes.int32, dtypes.int64) and 0 not in index._shape:
        raise RuntimeError(f"an index must be of torch.int32 or torch.int64, not of {index._dtype}")
    return checked(index, size, error, from_end)


def _require_same_dtype(input: Tensor, source: Tensor) -> None:
    if source._dtype is not input._dtype:
        raise RuntimeError(f"expected a source of {input._dtype}, not of {source._dtype}")


def _corner(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    if len(shape) != len(tensor._shape) or any(a > b for a, b in zip(shape, tensor._shape, strict=True)):
        raise RuntimeError(f"an index of size {list(shape)} does not lie within {list(tensor._shape)}")
    return tensor if shape == tensor._shape else views.sliced(tensor, tuple(map(range, shape)))


def _places(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Where each element of `index` points to in the flattened `input`."""
    shape, wanted = input._shape or (1,), index._shape or (1,)
    at = axis(dim, len(shape))
    if 0 in wanted:
        return counting(0)
    if len(wanted) != len(shape):
        raise RuntimeError("the index must have the same number of dimensions as the input")
    index = _positions(index, shape[at], RuntimeError)
    blocks = math.prod(wanted[:at]), wanted[at], math.prod(wanted[at + 1 :])
    places: Tensor = call(kernel.places, index, blocks, shape[at])
    if (covered := (*wanted[:at], shape[at], *wanted[at + 1 :])) == shape:
        return places
    return _elements(_corner(views.reshaped(counting(math.prod(shape)), shape), covered), places)


def _elements(input: Tensor, places: Tensor) -> Tensor:
    return taken(input, 0, len(input._shape), places)


@api("gather", method=True, out=True)
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    refuse("gather", sparse_grad=sparse_grad)
    return views.reshaped(_elements(input, _places(input, dim, index)), index._shape)


@api("take_along_dim", method=True, out=True)
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    if dim is None:
        return gather(flat(input), 0, flat(indices))
    if len(input._shape) != len(indices._shape):
        raise RuntimeError("take_along_dim takes indices with as many dimensions as the input")
    at = axis(dim, len(input._shape))
    indices = _positions(indices, input._shape[at], RuntimeError, from_end=True)
    others = broadcast_shapes(*[(*x._shape[:at], *x._shape[at + 1 :]) for x in (input, indices)])
    input, indices = (views.expanded(x, (*others[:at], x._shape[at], *others[at:])) for x in (input, indices))
    return gather(input, at, indices)


@api("take", method=True, out=True)
def take(input: Tensor, index: Tensor) -> Tensor:
    return _elements(input, _positions(index, math.prod(input._shape), from_end=True))


@api("put", method=True, inplace=True)
def put(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    _require_same_dtype(input, source)
    if math.prod(index._shape) != math.prod(source._shape):
        raise IndexError("put takes as many values as positions")
    places = _positions(index, math.prod(input._shape), from_end=True)
    return with_rows(input, 0, len(input._shape), places, source, accumulate)


def _scattered(
    input: Tensor, dim: int, index: Tensor, src: Any, how: str | None, include_self: bool = True
) -> Tensor:
    places = _places(input, dim, index)
    if isinstance(src, Tensor):
        _require_same_dtype(input, src)
        values = (
            views.reshaped(src, (0,)) if 0 in index._shape else _corner(_ranked(src), index._shape or (1,))
        )
    else:
        values = spread(src, places._shape, input)
    if how is None or (how == "sum" and include_self):
        return with_rows(input, 0, len(input._shape), places, values, how is not None)
    return views.reshaped(reduced_into(flat(input), places, flat(values), how, include_self), input._shape)


@api("scatter", method=True, inplace=True, out=True)
def scatter(
    input: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None
) -> Tensor:
    if (src is None) == (value is None):
        raise TypeError("scatter takes either src or value")
    if reduce not in (ways := {None: None, "add": "sum", "multiply": "prod"}):
        raise RuntimeError(f"reduce must be 'add' or 'multiply', not {reduce!r}")
    source = value if src is None else src
    if isinstance(value, Tensor):
        source = value.item()
    return _scattered(input, dim, index, source, ways[reduce])


@api("scatter_add", method=True, inplace=True, out=True)
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return _scattered(input, dim, index, src, "sum")


@api("scatter_reduce", method=True, inplace=True, out=True)
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    return _scattered(
        input, dim, index, src, {"max": "amax", "min": "amin"}.get(reduce, reduce), include_self
    )


def _along(
    input: Tensor, dim: int, index: Tensor, from_end: bool = False, error: type[Exception] = IndexError
) -> tuple[int, Tensor, tuple[int, ...]]:
    """The axis, the checked positions on it, and the shape that they select."""
    shape, at = input._shape or (1,), axis(dim, len(input._shape))
    if len(index._shape) > 1:
        raise IndexError(f"the index must be a vector, not of shape {list(index._shape)}")
    index = _positions(flat(index), shape[at], error, from_end)
    return at, index, (*shape[:at], *index._shape, *shape[at + 1 :])


@api("index_select", method=True, out=True)
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    at, index, shape = _along(input, dim, index, error=RuntimeError if dim else IndexError)
    if not input._shape and shape != (1,):
        raise RuntimeError("an index into a tensor of rank 0 must have one element")
    return taken(input, at, at + 1, index if input._shape else views.reshaped(index, ()))


def _rows_for(input: Tensor, dim: int, index: Tensor, source: Tensor) -> tuple[int, Tensor]:
    at, index, shape = _along(input, dim, index)
    _require_same_dtype(input, source)
    if (source._shape or (1,)) != shape:
        raise RuntimeError(f"expected a source of shape {list(shape)}, not {list(source._shape)}")
    return at, index


@api("index_add", method=True, inplace=True, out=True)
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    at, index = _rows_for(input, dim, index, source)
    return with_rows(
        input, at, at + 1, index, source if alpha == 1 else source * spread(alpha, (), source), add=True
    )


@api("index_copy", method=True, inplace=True, out=True)
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    at, index = _rows_for(input, dim, index, source)
    return with_rows(input, at, at + 1, index, source)


@api("index_reduce", method=True, inplace=True, out=True)
def index_reduce(
    input: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    at, index = _rows_for(input, dim, index, source)
    line = views.reshaped(index, tuple(size if d == at else 1 for d, size in enumerate(source._shape)))
    return scatter_reduce(
        input, at, views.expanded(line, source._shape), source, reduce, include_self=include_self
    )


@api("index_fill", method=True, inplace=True)
def index_fill(input: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    at, index, shape = _along(input, dim, index, from_end=True)
    if isinstance(value, Tensor):
        if value._shape:
            raise RuntimeError(
                f"index_fill takes a number or a tensor of rank 0, not of rank {len(value._shape)}"
            )
        index = index.unique()  # a place that is named twice gives its gradient once
        shape = (*shape[:at], *index._shape, *shape[at + 1 :])
    return with_rows(input, at, at + 1, index, spread(value, shape, input))


def _masked(input: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The input, broadcast with the mask, and the places that it marks."""
    if mask._dtype is not dtypes.bool_:
        raise RuntimeError(f"a mask must be of torch.bool, not of {mask._dtype}")
    shape = broadcast_shapes(input._shape, mask._shape)
    return views.expanded(input, shape), true_places(views.expanded(mask, shape))


@api("masked_select", method=True, out=True)
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    return _elements(*_masked(input, mask))


@api("masked_scatter", method=True, inplace=True)
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    _require_same_dtype(input, source)
    whole, places = _masked(input, mask)
    if math.prod(source._shape) < places._shape[0]:
        raise RuntimeError("the source has fewer elements than the mask has ones")
    return with_rows(whole, 0, len(whole._shape), places, _corner(flat(source), places._shape))
