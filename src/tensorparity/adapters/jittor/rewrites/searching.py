"""Finding, counting and binning."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .rows import equals
from .sorting import argsort
from .summaries import is_nonzero


@rewrite("torch.bincount", "torch.Tensor.bincount")
def bincount(input: Any, weights: Any = None, minlength: int = 0) -> Any:
    if input.numel() and input.min().item() < 0:
        raise ValueError("bincount takes no negative values")
    size = max(input.max().item() + 1 if input.numel() else 0, minlength)
    weights = jt.ones_like(input).int64() if weights is None else weights
    return weights.reindex_reduce("add", [size], ["@e0(i0)"], extras=[input]) if size else weights


def _runs(items: Any) -> Any:
    """The first of each run of equal items, each item's run, and the lengths of the runs."""
    if not items.shape[0]:
        return items, items.index(0).int64().flatten(), items.index(0).int64().flatten()
    rows = items.reshape(items.shape[0], -1)
    previous = rows.reindex(rows.shape, ["i0-1", "i1"])
    same = equals(rows, previous) & jt.isnan(previous).logical_not() & (rows.index(0) > 0)
    starts = same.all(1).logical_not()
    inverse = jt.cumsum(starts.int64(), 0) - 1
    return items[starts], inverse, bincount(inverse)


def _requested(values: Any, *extras: tuple[bool, Any]) -> Any:
    wanted = [extra for is_wanted, extra in extras if is_wanted]
    return (values, *wanted) if wanted else values


@rewrite("torch.unique_consecutive", "torch.Tensor.unique_consecutive")
def unique_consecutive(input: Any, return_inverse: bool = False, return_counts: bool = False) -> Any:
    values, inverse, counts = _runs(input.flatten())
    return _requested(values, (return_inverse, inverse.reshape(input.shape)), (return_counts, counts))


@rewrite("torch.unique", "torch.Tensor.unique")
def unique(
    input: Any,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    items = input.flatten() if dim is None else input.transpose(0, dim)
    order = jt.index([items.shape[0]], 0).int64()
    if items.numel():
        rows = items.reshape(items.shape[0], -1)
        for column in reversed(range(rows.shape[1])):  # stable sorts, from the last key to the first
            order = order[argsort(rows[:, column][order])]
    values, inverse, counts = _runs(items[order])
    inverse = inverse[argsort(order)]
    if dim is None:
        return _requested(values, (return_inverse, inverse.reshape(input.shape)), (return_counts, counts))
    return _requested(values.transpose(0, dim), (return_inverse, inverse), (return_counts, counts))


@rewrite("torch.nonzero", "torch.Tensor.nonzero", "torch.argwhere", "torch.Tensor.argwhere")
def nonzero(input: Any, *, as_tuple: bool = False) -> Any:
    positions = tuple(jt.where(is_nonzero(input), dtype="int64"))
    return positions if as_tuple else jt.concat([along.unsqueeze(1) for along in positions], 1)


@rewrite("torch.searchsorted")
def searchsorted(sorted_sequence: Any, input: Any, *, right: bool = False) -> Any:
    if not sorted_sequence.numel() or not input.numel():  # Jittor's own divides by both lengths
        return jt.zeros_like(input).int64()
    found = jt.searchsorted(sorted_sequence, input, right)
    return jt.ternary(jt.isnan(input), jt.full_like(found, sorted_sequence.shape[-1]), found).int64()


@rewrite("torch.bucketize")
def bucketize(input: Any, boundaries: Any, *, right: bool = False) -> Any:
    return searchsorted(boundaries, input, right=right)


@rewrite("torch.isin")
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Any:
    tests = test_elements.reshape([1, test_elements.numel()])
    same = equals(elements.reshape([elements.numel(), 1]), tests) & jt.isnan(tests).logical_not()
    found = same.any(1).reshape(elements.shape)
    return found.logical_not() if invert else found


@rewrite("torch.histc", "torch.Tensor.histc")
def histc(input: Any, bins: int = 100, min: float = 0, max: float = 0) -> Any:
    if min >= max:
        raise ValueError("this rewrite needs the range: pass min and max")
    inside = (input >= min) & (input <= max) & jt.isnan(input).logical_not()
    position = ((input[inside] - min) * bins / (max - min)).floor().minimum(bins - 1)
    return bincount(position.int64(), minlength=bins).cast(input.dtype)
