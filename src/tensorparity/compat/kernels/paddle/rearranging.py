"""Copies that repeat, reverse or mask out elements."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape, for_every_dtype


@for_every_dtype
def tile(x: Any, counts: Shape) -> Any:
    return paddle.tile(x, list(counts))


@for_every_dtype
def flip(x: Any, axes: Shape) -> Any:
    return paddle.flip(x, list(axes))


@for_every_dtype
def roll(x: Any, moves: dict[int, int]) -> Any:
    return paddle.roll(x, list(moves.values()), list(moves))


@for_every_dtype
def triangle(x: Any, rank: int, diagonal: int, lower: bool) -> Any:
    return (paddle.tril if lower else paddle.triu)(x, diagonal)
