"""Copies that repeat, reverse or mask out elements."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape, for_every_dtype
from tensorparity.compat.kernels.paddle.slopes import with_rule


@for_every_dtype
def tile(x: Any, counts: Shape) -> Any:
    return paddle.tile(x, list(counts))


@for_every_dtype
def flip(x: Any, axes: Shape) -> Any:
    return paddle.flip(x, list(axes))


@for_every_dtype
def roll(x: Any, moves: dict[int, int]) -> Any:
    """The rule is for second derivatives, which Paddle lacks here."""
    result = paddle.roll(x.detach(), list(moves.values()), list(moves))
    return with_rule(x, result, lambda gradient: roll(gradient, {at: -step for at, step in moves.items()}))


@for_every_dtype
def triangle(x: Any, rank: int, diagonal: int, lower: bool) -> Any:
    result = (paddle.tril if lower else paddle.triu)(x.detach(), diagonal)
    return with_rule(x, result, lambda gradient: triangle(gradient, rank, diagonal, lower))
