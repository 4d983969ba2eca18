"""The formulas of summaries.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.core.values import Array


def as_std_gradient_leaves_the_range(x: Array, arg: Lookup, ref: Array, cot: Any) -> Any:
    spread = np.std(x, arg("dim"), ddof=1, keepdims=True)
    return (
        ref
        - cot.reshape(spread.shape)
        * (x - x.mean(arg("dim"), keepdims=True))
        / (x.size / spread.size - 1)
        / spread
    )
