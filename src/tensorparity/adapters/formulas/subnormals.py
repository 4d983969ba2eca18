"""What a kernel makes of a subnormal number. That depends on the compiler, so the driver measures it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np


def flushed(facts: Mapping[str, Any], x: Any, dtype: str = "float32") -> Any:
    """float16 is computed in float32, so it keeps its subnormals."""
    if not facts.get("flush_to_zero"):
        return x
    return np.where(np.abs(x) < np.finfo("float64" if dtype == "float64" else "float32").tiny, 0 * x, x)
