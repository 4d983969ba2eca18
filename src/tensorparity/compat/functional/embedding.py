"""Embeddings and one-hot codes."""

from __future__ import annotations

import math

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, filled, update
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call, constant, recording
from tensorparity.compat.functional.arguments import require_indices, with_shape, zeros_from

kernel = kernels("embedding")


def _uses(ids: Tensor, weight: Tensor) -> Tensor:
    """How often each row is read."""
    ones = filled(ids._shape, 1, dtypes.int64)
    counts: Tensor = filled(weight._shape[:1], 0, dtypes.int64).index_add(0, ids, ones)
    return counts


def _shorten(weight: Tensor, ids: Tensor, max_norm: float, norm_type: float) -> None:
    with recording(False):
        lengths = weight.norm(norm_type, 1, keepdim=True)
        too_long = (lengths > max_norm) & (_uses(ids, weight) > 0).unsqueeze(1)
        update(weight, torch.where(too_long, weight * (max_norm / (lengths + 1e-7)), weight))


def _padding_row(padding_idx: int, weight: Tensor) -> int:
    if not -len(weight) <= padding_idx < len(weight):
        raise AssertionError(f"padding_idx {padding_idx} is outside a table of {len(weight)} rows")
    return padding_idx % len(weight)


@api("nn.functional.embedding")
def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    refuse("embedding", sparse=sparse)
    if len(weight._shape) != 2:
        raise RuntimeError(f"an embedding's weight must be a matrix, not of shape {list(weight._shape)}")
    if input._dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(f"an embedding's indices must be int64 or int32, not {input._dtype}")
    require_indices("an embedding's index", input, weight._shape[0])
    shape = (*input._shape, weight._shape[1])
    if 0 in shape:
        return zeros_from(shape, weight)
    ids = with_shape(input, (math.prod(input._shape),))
    if max_norm is not None:
        _shorten(weight, ids, max_norm, norm_type)
    padding = None if padding_idx is None else _padding_row(padding_idx, weight)
    rows = call(kernel.rows, weight, ids)
    if padding is not None and rows._node is not None:
        rows = call(kernel.without_gradient_at, rows, ids, padding)
    if scale_grad_by_freq:
        fixed = constant(rows)
        rows = fixed + (rows - fixed) / _uses(ids, weight)[ids].unsqueeze(1)
    return with_shape(rows, shape)


def _first_maxima(rows: Tensor, bags: Tensor, count: int) -> Tensor:
    """A row in bag `count` belongs to none. An empty bag gives zeros."""
    total, width = rows._shape
    fixed, targets = constant(rows), bags.unsqueeze(1).expand(total, width)
    peaks = filled((count + 1, width), -math.inf, rows._dtype).scatter_reduce(0, targets, fixed, "amax")
    places = torch.arange(total).unsqueeze(1).expand(total, width).masked_fill(fixed < peaks[bags], total)
    first = filled((count + 1, width), total, dtypes.int64).scatter_reduce(0, targets, places, "amin")
    maxima: Tensor = torch.nn.functional.pad(rows, (0, 0, 0, 1)).gather(0, first[:count])
    return maxima


@api("nn.functional.embedding_bag")
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    if input._dtype.is_floating_point and weight._dtype is dtypes.int64:  # the order of older code
        input, weight = weight, input
    refuse("embedding_bag", sparse=sparse, scale_grad_by_freq=scale_grad_by_freq)
    if mode not in ("sum", "mean", "max"):
        raise ValueError(f"mode must be 'sum', 'mean' or 'max', not {mode!r}")
    if len(input._shape) != (2 if offsets is None else 1):
        raise ValueError("embedding_bag takes a matrix of indices, or a vector of them with offsets")
    ids = input.flatten()
    places = torch.arange(len(ids))
    if offsets is None:
        count, bags = len(input), places // max(input._shape[1], 1)
    else:
        require_indices("an offset", offsets, len(ids) + 1)
        if len(offsets) and offsets[0] != 0:
            raise RuntimeError("the first offset must be 0")
        count = len(offsets) - include_last_offset
        bags = (torch.searchsorted(cast(offsets, dtypes.int64), places, right=True) - 1).clamp_min(0)
    rows = embedding(ids, weight, None, max_norm, norm_type)
    if per_sample_weights is not None:
        if per_sample_weights._shape != input._shape:
            raise ValueError("per_sample_weights must have the shape of the indices")
        if mode != "sum":
            raise NotImplementedError("per_sample_weights needs mode='sum'")
        rows = rows * per_sample_weights.reshape(len(ids), 1)
    if padding_idx is not None:
        bags = bags.masked_fill(ids == _padding_row(padding_idx, weight), count)
    if mode == "max":
        return _first_maxima(rows, bags, count)
    sums = filled((count + 1, weight._shape[1]), 0, rows._dtype).index_add(0, bags, rows)
    if mode == "mean":
        sums = sums / _uses(bags, sums).clamp_min(1).unsqueeze(1)
    return sums[:count]


@api("nn.functional.one_hot")
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    if tensor._dtype is not dtypes.int64:
        raise RuntimeError(f"one_hot needs an int64 tensor, not {tensor._dtype}")
    if num_classes == -1:
        if 0 in tensor._shape:
            raise RuntimeError("an empty tensor does not tell the number of classes")
        num_classes = int(tensor.max()) + 1
    try:
        require_indices("a class", tensor, int(num_classes))
    except IndexError as error:
        raise RuntimeError(*error.args) from None
    return cast(tensor.unsqueeze(-1) == torch.arange(int(num_classes)), dtypes.int64)
