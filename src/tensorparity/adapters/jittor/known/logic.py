"""The formulas of logic.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Facts, Lookup
from tensorparity.adapters.formulas.subnormals import flushed
from tensorparity.core.values import Array


def fits_where_method_is_the_condition(
    got: Array, x: Array, condition: Array, y: Array, facts: Facts, wrt: str | None, cot: Any, cast: Lookup
) -> Any:
    chosen = (flushed(facts, x) != 0) & ~np.isnan(x)
    models = [
        np.where(c, condition, y) if wrt is None else cot * ~c * (wrt == "y")
        for c in (chosen, chosen | np.isnan(x))
    ]
    return np.any(
        [(got == cast(m, "float16")) | (got == cast(m)) | np.isnan(got) & np.isnan(m) for m in models], 0
    )
