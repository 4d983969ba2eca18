"""The larger or smaller of two tensors, and a tensor held between two numbers."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.arithmetic import as_tensor


def maximum(x: Any, y: Any) -> Any:
    return paddle.maximum(as_tensor(x, y), as_tensor(y, x))


def minimum(x: Any, y: Any) -> Any:
    return paddle.minimum(as_tensor(x, y), as_tensor(y, x))


def clamp(x: Any, low: Any, high: Any) -> Any:
    """`low` is not above `high`. For a missing bound Paddle would take the dtype's limit."""
    if x.is_floating_point():
        return paddle.clip(x, -math.inf if low is None else low, math.inf if high is None else high)
    x = x if low is None else maximum(x, low)
    return x if high is None else minimum(x, high)
