"""The formulas of norm_layers.toml."""

from __future__ import annotations

from typing import Any

from tensorparity.adapters.formulas.normalisation import Norm
from tensorparity.core.values import Array


def as_running_variance_is_biased(options: Any, x: Array, ref: Array, steps: int = 1) -> Any:
    kept = (1 - options.get("momentum", 0.1)) ** steps
    return kept + (ref - kept) * (1 - x.shape[1] / x.size)
