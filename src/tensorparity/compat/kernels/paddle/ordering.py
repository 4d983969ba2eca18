"""Sorting and searching. `runs` have three axes, and lie along the middle one. NaN is the largest."""

from __future__ import annotations

from typing import Any

import paddle


def _fewest_axes(runs: Any) -> Any:
    """Paddle transposes unless the axis is the last."""
    return runs.detach().squeeze(2) if runs.shape[2] == 1 else runs.detach()


def order(runs: Any, descending: bool) -> Any:
    """Stable."""
    return paddle.argsort(_fewest_axes(runs), 1, descending, stable=True).reshape(runs.shape)


def top(runs: Any, count: int, largest: bool) -> Any:
    return paddle.topk(_fewest_axes(runs), count, 1, largest)[1].reshape([runs.shape[0], count, -1])


def search(edges: Any, values: Any, right: bool) -> Any:
    """Row by row. Paddle puts both infinities last, so they are counted apart."""
    edges, values = edges.detach().contiguous(), values.detach().contiguous()
    found = paddle.searchsorted(edges, values, right=right)
    if not values.is_floating_point():
        return found
    lowest, highest = ((edges.isinf() & side).sum(1, keepdim=True) for side in (edges < 0, edges > 0))
    if right:
        return paddle.where(values.isinf() & (values < 0), lowest, found)
    return paddle.where(values.isinf(), (values > 0).astype("int64") * (edges.shape[1] - highest), found)


def nonzero(mask: Any) -> Any:
    return paddle.nonzero(mask)
