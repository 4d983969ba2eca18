"""The formulas of arithmetic.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts, Lookup
from tensorparity.adapters.formulas.quotients import is_a_rough_remainder
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


def truncated(x: Any, y: Any) -> Any:
    return (x - np.fmod(x, y)) // y


def fits_remainder_gradient_ignores_the_incoming_one(
    got: Array, x: Array, y: Array, facts: Facts, cast: Lookup, unbroadcast: Lookup, eps: float, tiny: float
) -> Any:
    ratio = flushed(facts, cast(flushed(facts, x) / flushed(facts, y)))
    low, high = (unbroadcast(-np.floor(ratio + side * 4 * eps * np.abs(ratio)), y.shape) for side in (1, -1))
    room = 4 * eps * unbroadcast(np.abs(ratio), y.shape)
    lost = unbroadcast(~np.isfinite(ratio) | (np.abs(y) > 1 / tiny), y.shape) > 0
    return ((low - room <= got) & (got <= high + room)) | lost
