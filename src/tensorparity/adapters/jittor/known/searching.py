"""The formulas of searching.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts
from tensorparity.adapters.formulas.subnormals import flushed


def unique_by_int32(facts: Facts, x: Any) -> Any:
    "Sorts by the value as a C int, in the order of an insertion sort, and drops what equals its neighbour."
    flat = x.ravel()
    keys = (
        flat.astype("int32")
        if x.dtype.kind == "i"
        else np.where(np.abs(flat) < 2**31, np.trunc(flat), -(2**31))
    )
    order = np.argsort(keys, kind="stable")
    items = flushed(facts, flat[order]) if x.dtype.kind == "f" else flat[order]
    starts = np.append(True, (items[1:] < items[:-1]) | (items[1:] > items[:-1]))
    inverse = (np.cumsum(starts) - 1)[np.argsort(order)]
    return flat[order][starts], inverse.reshape(x.shape), np.bincount(inverse)
