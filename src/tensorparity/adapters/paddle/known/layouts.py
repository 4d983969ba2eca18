"""The formulas of layouts.toml."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.indexing import (
    adds_an_axis_before_a_table,
    has_mask,
    has_table,
    is_table,
    old_or_written,
    parts,
    spelled_out,
)
from tensorparity.core.values import Array


def misread(x: Array, key: Any, is_view: bool) -> Any:
    """A table's axis is counted without the new ones; on a view it is the first, whichever was meant."""
    key = spelled_out(key, x.ndim)
    plain = x[tuple(slice(None) if is_table(part) else part for part in key)]
    counted = [part for part in key if part is not None and not isinstance(part, int)]
    axes = [at for at, part in enumerate(counted) if is_table(part)]
    read = range(len(axes)) if is_view else axes
    tables = {at: np.mod(counted[meant], plain.shape[at]) for at, meant in zip(read, axes, strict=True)}
    found = plain[tuple(tables.get(at, slice(None)) for at in range(plain.ndim))]
    rank = found.ndim - plain.ndim + len(axes)
    return np.moveaxis(found, range(rank), range(axes[0], axes[0] + rank)) if is_view else found


def with_overlaps_dropped(x: Array, like: Lookup, cot: Array) -> Any:
    gradient = np.zeros(x.size)
    gradient[like(x=np.arange(x.size).reshape(x.shape)).ravel()] = cot.ravel()
    return gradient.reshape(x.shape)


def from_a_byte_offset(call: Any, like: Lookup, dtype: str) -> Any:
    moved = call.x.astype(dtype).tobytes()[call.storage_offset :] + bytes(call.storage_offset)
    return like(x=np.frombuffer(moved, dtype), storage_offset=0)


def to_a_byte_offset(call: Any, like: Lookup, cot: Array, dtype: str) -> Any:
    gradient = with_overlaps_dropped(call.x, functools.partial(like, storage_offset=0), cot)
    moved = bytes(call.storage_offset) + gradient.astype(dtype).tobytes()[: -call.storage_offset]
    return np.frombuffer(moved, dtype).reshape(gradient.shape)


def with_the_projection_transposed(call: Any, like: Lookup) -> Any:
    class Weights:
        def __getitem__(self, corner: Any) -> Any:
            is_projection = corner == np.s_[: call.proj_size, : call.hidden_size]
            return (call.table.T if is_projection else call.table)[corner]

    return like(batch_first=True, table=Weights())


def with_the_batch_first(call: Any, like: Lookup, by_position: list[str], api: str) -> Any:
    """By position, PyTorch's epsilon lands on a dropout rate, or in a Transformer on `normalize_before`."""
    changes = {name: getattr(call, name).swapaxes(0, 1) for name in ("x", "memory") if hasattr(call, name)}
    if hasattr(call, "layer_norm_eps"):
        changes["layer_norm_eps"] = float(np.float32(call.layer_norm_eps))
    if "layer_norm_eps" in by_position:
        changes |= {
            "layer_norm_eps": 1e-5,
            "batch_first": False,
            "norm_first": call.norm_first or api == "nn.Transformer",
        }
    return like(**changes).swapaxes(0, 1)


def with_heads_third(call: Any, like: Lookup) -> Any:
    swapped = {name: getattr(call, name).swapaxes(-3, -2) for name in ("query", "key", "value")}
    return like(**swapped, enable_gqa=False).swapaxes(-3, -2)
