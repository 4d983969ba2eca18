"""What an index is made of."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def parts(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def is_table(part: Any) -> bool:
    return isinstance(part, np.ndarray | list)


def has_table(key: Any) -> bool:
    return any(map(is_table, parts(key)))


def has_mask(key: Any) -> bool:
    return any(is_table(part) and np.asarray(part).dtype == bool for part in parts(key))


def adds_an_axis_before_a_table(key: Any) -> bool:
    return any(part is None and has_table(parts(key)[at:]) for at, part in enumerate(parts(key)))


def spelled_out(key: Any, rank: int) -> list[Any]:
    """Without an ellipsis, and with the places of a mask's true elements for the mask."""
    found = [one for part in parts(key) for one in (np.nonzero(part) if has_mask((part,)) else [part])]
    spare = rank - sum(part is not None and part is not ... for part in found)
    return [one for part in found for one in ([slice(None)] * spare if part is ... else [part])]


def old_or_written(got: Array, call: Any, cot: Any, wrt: str | None) -> Any:
    """For a write that lands on other elements. A value's gradient sums a weight for each of its copies."""
    if wrt is None:
        return (got == call.x) | (got == np.float32(call.value))
    if wrt == "x":
        return (got == cot) | (got == 0)
    return np.abs(got) <= np.abs(cot).max() * np.size(call.x[call.key]) / np.size(call.value)
