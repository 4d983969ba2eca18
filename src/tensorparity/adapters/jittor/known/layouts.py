"""The formulas of layouts.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas.indexing import is_table, parts
from tensorparity.adapters.jittor.known.gather_scatter import as_index_add_drops_repeats
from tensorparity.core.values import Array


def has_a_negative_table(key: Any) -> bool:
    return any(is_table(part) and np.min(part) < 0 for part in parts(key))


def unwrapped_places(x: Array, key: Any) -> Array:
    """Where in memory each element lies, if a negative index is not counted from the end."""
    places = np.arange(x.size).reshape(x.shape)[key]
    for axis, part in enumerate(parts(key)):
        if is_table(part):
            is_negative = np.isin(np.indices(x.shape)[axis][key], np.add(part, x.shape[axis]))
            places = places - is_negative * np.prod(x.shape[axis:])
    return np.asarray(places)


def as_written_astray(call: Any) -> Any:
    places, flat = unwrapped_places(call.x, call.key), call.x.flatten()
    flat[places[places >= 0]] = np.reshape(call.value, ())
    return flat.reshape(call.x.shape)


def as_read_from_astray(call: Any) -> Any:
    """The read that has Jittor's gradient."""
    places = unwrapped_places(call.x, call.key)
    return call.x.ravel()[places] * (places >= 0)


def as_added_to_rows(call: Any) -> Any:
    return as_index_add_drops_repeats(call.x, call.index, call.source)
