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


def old_or_written(got: Array, x: Array, value: Any, cot: Any, wrt: str | None) -> Any:
    """For a write that lands on other elements. The gradient of a single value sums some of the weights."""
    if wrt is None:
        return (got == x) | (got == np.float32(value))
    return (got == cot) | (got == 0) if wrt == "x" else np.abs(got) <= np.abs(cot).clip(max=2).sum() / 8
