"""The formulas of attributes.toml."""

from __future__ import annotations

from typing import Any

import numpy as np


def cut_to_bfloat16(x: Any) -> Any:
    return (np.asarray(x, "float32").view("uint32") & np.uint32(0xFFFF0000)).view("float32")
