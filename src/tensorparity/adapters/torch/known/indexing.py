"""Formulas for indexing.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def as_shared_with_the_old_value(
    x: Array, inputs: dict[str, Array], wrt: str, call: Any, result: Array, cot: Array
) -> Any:
    source, index = inputs[wrt], np.asarray(call.index)
    indices = list(np.indices(source.shape))
    indices[call.dim] = index if index.ndim == source.ndim else index[indices[call.dim]]
    places = tuple(indices)
    wins, winners = source == result[places], (x == result).astype(float)
    np.add.at(winners, places, wins)
    return cot[places] * wins / winners[places]
