"""The formulas of gather_scatter.toml."""

from __future__ import annotations

from typing import Any

from tensorparity.core.values import Array


def as_index_add_drops_repeats(x: Array, index: Array, source: Array) -> Any:
    total = x.copy()
    total[index] += source
    return total
