"""Bitwise operations, and selection by a mask."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

bitwise_and = paddle.bitwise_and
bitwise_or = paddle.bitwise_or
bitwise_xor = paddle.bitwise_xor
bitwise_not = paddle.bitwise_not
logical_not = paddle.logical_not
left_shift = paddle.bitwise_left_shift
right_shift = paddle.bitwise_right_shift


def _expanded(x: Any, shape: base.Shape) -> Any:
    return x if tuple(x.shape) == shape else base.broadcast_to(x, shape)


def where(condition: Any, x: Any, y: Any, shape: base.Shape) -> Any:
    return paddle.where(_expanded(condition, shape), _expanded(x, shape), _expanded(y, shape))


def masked_fill(x: Any, mask: Any, value: float, shape: base.Shape) -> Any:
    if 0 in shape or not mask.ndim:
        return where(mask, base.full((), value, x.dtype), x, shape)
    return paddle.masked_fill(_expanded(x, shape), mask, value)
