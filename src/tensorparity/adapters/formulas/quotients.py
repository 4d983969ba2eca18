"""The last division in a result or a gradient, and what an estimated reciprocal makes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.adapters.formulas.subnormals import flushed

_TINY = np.finfo("float32").tiny
Parts = Callable[..., tuple[Any, Any]]

# By API and by the name that the gradient is for. Each takes the incoming gradient and the inputs.
_FRACTIONS: dict[tuple[str, str | None], Parts] = {
    ("div", None): lambda g, x, y: (x, y),
    ("div", "x"): lambda g, x, y: (g, y),
    ("div", "y"): lambda g, x, y: (-g * x, y * y),
    ("Tensor.__rtruediv__", None): lambda g, x: (3, x),
    ("Tensor.__rtruediv__", "x"): lambda g, x: (-g * 3, x * x),
    ("log", "x"): lambda g, x: (g, x),
    ("log2", "x"): lambda g, x: (g / np.log(2), x),
    ("log10", "x"): lambda g, x: (g / np.log(10), x),
    ("log1p", "x"): lambda g, x: (g, 1 + x),
    ("sqrt", "x"): lambda g, x: (g, 2 * np.sqrt(x)),
    ("xlogy", "y"): lambda g, x, y: (g * x, y),
    ("angle", "x"): lambda g, x, y: (-g * y, x * x + y * y),
    ("angle", "y"): lambda g, x, y: (g * x, x * x + y * y),
    ("addcdiv", "z"): lambda g, x, y, z: (-g * y, z * z),
}


def kept(facts: Mapping[str, Any], value: Any, dtype: str) -> Any:
    """What a kernel holds of `value`."""
    name = dtype if dtype in ("float16", "float64") else "float32"
    return flushed(facts, np.asarray(value, float).astype(name).astype(float), name)


def fraction(
    facts: Mapping[str, Any],
    api: str,
    wrt: str | None,
    cot: Any,
    inputs: Mapping[str, Any],
    dtype: str,
    argument: Callable[..., Any],
) -> Any:
    """The numerator and the divisor. Where there is no division they are NaN, which explains nothing."""
    divides = api in ("Tensor.__truediv__", "Tensor.__itruediv__", "div") and "y" in inputs
    parts = _FRACTIONS.get(("div" if divides else api, wrt))
    held = [kept(facts, inputs[name], dtype) for name in sorted(inputs)]
    weights = cot * argument("value", None, 1) if wrt else None
    found = parts(weights, *held) if parts else (np.full(np.shape(sum(held)), np.nan),) * 2
    return np.broadcast_arrays(*[kept(facts, part, dtype) for part in found])


def estimate_fails(top: Any, bottom: Any) -> Any:
    """The estimate reads a subnormal as 0 and never gives one, whatever the compiler."""
    size = np.abs(bottom)
    return (size < _TINY) | (size > 1 / _TINY) | np.isinf((top / bottom).astype("float32"))


def estimated(top: Any, bottom: Any) -> Any:
    huge = np.isfinite(bottom) & (np.abs(bottom) > 1 / _TINY)
    return np.where(huge, 0 * top, np.where(estimate_fails(top, bottom), np.nan, top / bottom))


def is_a_rough_remainder(got: Any, ref: Any, x: Any, y: Any, computed_in: str) -> Any:
    """x - k * y for a k that is a few roundings off. Unless it is fused, the product is rounded too."""
    step = np.spacing(np.abs(x).astype(computed_in)).astype(float)
    off = np.abs(got - ref - np.round((got - ref) / y) * y)
    is_fused = off <= 2.0**-22 * (np.abs(got) + np.abs(ref))
    is_rounded = (off <= 2 * step) & (got % (step / 2) == 0)
    return (np.abs(got - ref) <= np.abs(y) + 8 * step) & (is_fused | is_rounded)
