"""What recurrent layers need of Paddle."""

from __future__ import annotations

from typing import Any

import paddle


def split(x: Any, sizes: tuple[int, ...], axis: int) -> tuple[Any, ...]:
    """The gradient is one concatenation, where slices would each give one of the full size."""
    return tuple(paddle.split(x, list(sizes), axis))
