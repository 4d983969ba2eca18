"""The values that each input class is made of."""

from __future__ import annotations

import functools
from math import inf, nan
from typing import Any

import numpy as np

from tensorparity.case.specs import Domain
from tensorparity.core.values import cast, is_inexact, limits

# Hypothesis mixes constants from local source files into integer draws from 100 up, which would make
# the gate depend on what is imported. Every choice in the gate is therefore among fewer than 100.
POOL_SIZE = 96
VALUE_CLASSES = ("wide", "extreme", "non_finite", "subnormal", "ties", "integer_extremes")
# The ends of the float range are only listed: training does not meet them, and each new mix of them
# overflows some formula in a new way.
DRAWN_CLASSES = tuple(name for name in VALUE_CLASSES if name not in ("extreme", "subnormal"))


@functools.cache
def ordinary_values(domain: Domain, dtype: str, variant: int = 0) -> tuple[Any, ...]:
    """Distinct everyday values. Floats use every bit of the mantissa, and stay away from zero."""
    if dtype == "bool":
        return (True,) if domain.nonzero_integers else (True, False)
    if not is_inexact(dtype):
        low = max(int(np.ceil(domain.low)), int(np.iinfo(dtype).min))
        values = [value for value in range(low, int(domain.high) + 1) if domain.admits(value)]
        return tuple(sorted(values, key=lambda value: (value == 0, abs(value), -value))[:POOL_SIZE])
    random = np.random.RandomState(variant)  # the legacy generator is frozen across NumPy versions
    if domain.low > 0 or domain.high < 0:
        candidates = random.uniform(domain.low, domain.high, 8 * POOL_SIZE)
    else:
        side = random.choice([bound for bound in (domain.low, domain.high) if bound], 8 * POOL_SIZE)
        candidates = side * np.exp(random.uniform(np.log(1 / 128), np.log(0.98), 8 * POOL_SIZE))
    if dtype.startswith("complex"):
        candidates = candidates + 1j * candidates[::-1]
    return tuple(dict.fromkeys(cast(candidates, dtype).tolist()))[:POOL_SIZE]


def edge_values(input_class: str, dtype: str) -> list[Any]:
    """Single values, for elementwise operations."""
    if dtype == "bool":
        return [False, True] if input_class == "ties" else []
    if not is_inexact(dtype):
        low, high, large = _integer_range(dtype)
        integers = {"ties": [0, 1, 2, -1], "integer_extremes": [high, high - 1, large, low, low + 1]}
        return [v for v in dict.fromkeys(integers.get(input_class, [])) if low <= v <= high]
    eps, tiny, largest = limits(dtype)
    huge, small = (300.0, 1e-3) if dtype == "float16" else (1e20, 1e-20)
    floats = {
        "wide": [100.0, -100.0, 30.0, -30.0, 1000.5],
        "extreme": [huge, -huge, small, 0.75 * largest],
        "non_finite": [nan, inf, -inf],
        "subnormal": [-0.0, tiny / 4, -tiny / 4, tiny * eps],
        "ties": [0.0, 1.0, -1.0, 2.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, -3.0, 6.0],
    }
    return floats.get(input_class, [])


def edge_patterns(input_class: str, dtype: str) -> list[list[Any]]:
    """Rows of three values, for operations that combine elements."""
    if dtype == "bool":
        return [[True] * 3, [False] * 3, [False, True, True]] if input_class == "ties" else []
    if not is_inexact(dtype):
        low, high, large = _integer_range(dtype)
        integers = {
            "ties": [[1, 2, 2], [2, 0, 3], [1, 1, 1]],
            "integer_extremes": [[high, high - 1, 1], [large, large - 1, 2], [low, low + 1, low]],
        }
        return integers.get(input_class, [])
    tiny = limits(dtype).tiny
    # A float64 reference has no room above float64's own limit, so float32's stands in for it.
    largest = min(limits(dtype).max, limits("float32").max)
    huge, small, mean = (300.0, 1e-3, 1000.0) if dtype == "float16" else (1e20, 1e-20, 10000.0)
    floats = {
        "wide": [
            [0.0, -100.0, 1.0],
            [100.0, 99.5, 98.0],
            [mean, mean + 1, mean + 2],
        ],
        "extreme": [
            [huge, -2 * huge, 0.3 * huge],
            [small, 2 * small, -3.5 * small],
            [0.2 * largest, -0.15 * largest, 0.1 * largest],
        ],
        "non_finite": [
            [1.0, nan, 2.0],
            [nan, 1.0, 2.0],
            [1.0, 2.0, nan],
            [1.0, inf, 2.0],
            [0.5, -inf, 1.0],
            [inf, -inf, 1.0],
            [-inf] * 3,
            [inf] * 3,
        ],
        "subnormal": [[tiny / 4, tiny / 2, -tiny / 8], [-0.0, 0.0, -0.0]],
        "ties": [[1.0, 2.0, 2.0], [2.0, 0.0, 3.0], [1.0, 1.0, 1.0], [0.5, -1.5, 2.5], [-1.0, 0.0, -1.0]],
    }
    return floats.get(input_class, [])


def _integer_range(dtype: str) -> tuple[int, int, int]:
    """The limits, and a value that the float or the signed type of the same width cannot hold."""
    large = {"int64": 2**53 + 1, "int32": 2**24 + 1, "int16": 2049, "uint8": 200, "int8": 100}[dtype]
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max), large
