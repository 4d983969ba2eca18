"""How a tensor lies in memory, in the terms from which `runtime.laid_out` builds one like it."""

from __future__ import annotations

from typing import Any

import torch

Axes = tuple[int, ...]


def layout_of(tensor: Any) -> tuple[Axes, Axes, Axes] | None:
    """The axes from the outermost in; the places in that order that are cut from more; the repeated axes.

    The place after the last stands for a step between elements. None for a tensor that fills its memory.
    """
    if not isinstance(tensor, torch.Tensor) or tensor.numel() < 2:
        return None
    if tensor.is_contiguous() and not tensor.storage_offset():
        return None
    shape, strides, rank = tensor.shape, tensor.stride(), tensor.ndim
    repeated = tuple(axis for axis in range(rank) if shape[axis] > 1 and not strides[axis])
    spread = [axis for axis in range(rank) if shape[axis] > 1 and strides[axis]]
    by_stride = iter(sorted(spread, key=lambda axis: -strides[axis]))
    order = tuple(next(by_stride) if axis in spread else axis for axis in range(rank))
    gaps, inner, extent = set(), rank, 1
    for place in reversed(spread):
        if strides[order[place]] != extent:
            gaps.add(inner)
        inner, extent = place, strides[order[place]] * shape[order[place]]
    if tensor.storage_offset() and not gaps and spread:
        gaps.add(inner)
    return order, tuple(sorted(gaps)), repeated
