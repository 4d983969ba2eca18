"""Bitwise operations, and selection by a mask."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.base import Shape
from tensorparity.compat.kernels.jittor.formulas import expanded, number

bitwise_and = jt.bitwise_and
bitwise_or = jt.bitwise_or
bitwise_xor = jt.bitwise_xor
bitwise_not = jt.bitwise_not
logical_not = jt.logical_not
left_shift = jt.left_shift
right_shift = jt.right_shift


def where(condition: Any, x: Any, y: Any, shape: Shape) -> Any:
    return jt.ternary(*(expanded(value, shape or (1,)) for value in (condition, x, y)))


def where_pairs(condition: Any, x: Any, y: Any, shape: Shape) -> Any:
    result = where(condition.unsqueeze(-1), x, y, (*(shape or (1,)), 2))
    return result if shape else result.reshape([2])


def masked_fill(x: Any, mask: Any, value: float, shape: Shape) -> Any:
    return where(mask, number(value, x), x, shape)
