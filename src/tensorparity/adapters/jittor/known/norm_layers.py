"""The formulas of norm_layers.toml."""

from __future__ import annotations

from typing import Any

from tensorparity.adapters.formulas.normalisation import Norm
from tensorparity.core.values import Array


def as_running_variance_is_biased(
    options: Any, x: Array, ref: Array, steps: int = 1, running_var: Any = 1.0
) -> Any:
    kept = running_var * (1 - options.get("momentum", 0.1)) ** steps
    return kept + (ref - kept) * (1 - x.shape[1] / x.size)


def running_variance_cancels(
    options: Any, x: Array, ref: Array, got: Array, bound: Array, steps: int = 1, running_var: Any = 1.0
) -> Any:
    """The biased variance, off by a few roundings of the mean square."""
    taken = 1 - (1 - options.get("momentum", 0.1)) ** steps
    doubt = 4 * 2.0**-23 * (x**2).mean((0, *range(2, x.ndim)))
    return (
        abs(got - as_running_variance_is_biased(options, x, ref, steps, running_var)) <= bound + taken * doubt
    )
