"""Finding elements, and the distinct ones among them."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import as_tensor_of, axis, cast, filled, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, base, call, constant
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.along_axes import require_ordered, take, working

kernel = kernels("ordering")


def _flat(input: Tensor) -> Tensor:
    return reshaped(constant(input), (math.prod(input._shape),))


def _picked(values: Tensor, index: Tensor) -> Tensor:
    """From a vector."""
    runs = reshaped(values, (1, *values._shape, 1))
    return reshaped(take(runs, reshaped(index, (1, math.prod(index._shape), 1))), index._shape)


@api("argwhere", method=True)
def argwhere(input: Tensor) -> Tensor:
    if 0 in input._shape:
        return filled((0, len(input._shape)), 0, dtypes.int64)
    mask = input if input._dtype is dtypes.bool_ else input != 0
    return call(kernel.nonzero, mask) if input._shape else filled((int(bool(mask)), 0), 0, dtypes.int64)


@api("nonzero", method=True, out=True)
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    return tuple(argwhere(reshaped(input, input._shape or (1,))).unbind(1)) if as_tuple else argwhere(input)


@api("searchsorted", out=True)
def searchsorted(
    sorted_sequence: Tensor,
    input: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    if side not in (None, "left", "right") or (right and side == "left"):
        raise RuntimeError(f"searchsorted: side={side!r} is unknown, or contradicts right={right}")
    require_ordered("searchsorted", sorted_sequence)
    edges = constant(sorted_sequence if sorter is None else sorted_sequence.gather(-1, sorter))
    dtype = result_type(edges, input)
    edges, values = working(cast(edges, dtype)), working(constant(as_tensor_of(input, dtype)))
    batch, shape = edges._shape[:-1], values._shape
    if not edges._shape or (batch and batch != shape[:-1]):
        raise RuntimeError(f"searchsorted cannot look for {list(shape)} in the rows of {list(edges._shape)}")
    if 0 in edges._shape or 0 in shape:
        found = filled(shape, 0, dtypes.int64)
    else:
        count = math.prod(batch)
        rows = [reshaped(x, (count, math.prod(x._shape) // count)) for x in (edges, values)]
        found = reshaped(call(kernel.search, *rows, right or side == "right"), shape)
    return cast(found, dtypes.int32) if out_int32 else found


@api("bucketize", out=True)
def bucketize(input: Any, boundaries: Tensor, *, out_int32: bool = False, right: bool = False) -> Tensor:
    if len(boundaries._shape) != 1:
        raise RuntimeError(f"bucketize takes a vector of boundaries, not the shape {list(boundaries._shape)}")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)


@api("isin", out=True)
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Tensor:
    del assume_unique  # only a hint
    dtype = result_type(elements, test_elements)
    if dtype is dtypes.bool_ or dtype.is_complex:
        raise RuntimeError(f"isin does not take {dtype}")
    elements, tests = constant(as_tensor_of(elements, dtype)), _flat(as_tensor_of(test_elements, dtype))
    if 0 in tests._shape:
        return filled(elements._shape, invert, dtypes.bool_)
    tests = tests.sort().values
    edges = torch.where(tests.isnan(), math.inf, tests) if dtype.is_floating_point else tests
    nearest = _picked(tests, searchsorted(edges, elements).clamp(max=tests._shape[0] - 1))
    return nearest != elements if invert else nearest == elements


def _distinct(input: Tensor, dim: int | None, sorts: bool, *wanted: bool) -> Any:
    """The first item of each run of equal ones; if wanted, each item's run and the lengths of the runs."""
    at = 0 if dim is None else axis(dim, len(input._shape))
    whole = _flat(input) if dim is None else constant(input)
    count, items = whole.size(at), whole.movedim(at, 0)
    if count and 0 in whole._shape:
        raise RuntimeError(f"the slices of {list(input._shape)} along {dim} have no elements to compare")
    firsts = inverse = counts = filled((0,), 0, dtypes.int64)
    if count:
        rows, order = reshaped(items, (count, math.prod(items._shape[1:]))), call(base.arange, count)
        for column in reversed(range(rows._shape[1]) if sorts else ()):  # stable sorts, from the last key
            order = _picked(order, _picked(_flat(rows.narrow(1, column, 1)), order).argsort())
        rows = rows.index_select(0, order)
        changes = (rows.narrow(0, 1, count - 1) != rows.narrow(0, 0, count - 1)).any(1)
        is_first = torch.cat([filled((1,), True, dtypes.bool_), changes])
        starts = _flat(argwhere(is_first))
        firsts = _picked(order, starts)
        if wanted[0]:
            inverse = _picked(is_first.cumsum(0) - 1, order.argsort())
        if wanted[1]:
            counts = starts.diff(append=filled((1,), count, dtypes.int64))
    values = whole.index_select(at, firsts) if count else whole
    extras = (reshaped(inverse, input._shape) if dim is None and wanted[0] else inverse, counts)
    return (
        (values, *(x for x, is_wanted in zip(extras, wanted, strict=True) if is_wanted))
        if any(wanted)
        else values
    )


@api("unique", method=True)
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    del sorted  # PyTorch sorts either way
    return _distinct(input, dim, True, return_inverse, return_counts)


@api("unique_consecutive", method=True)
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    return _distinct(input, dim, False, return_inverse, return_counts)
