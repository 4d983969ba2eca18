"""Paddle's generator. Its state is a string."""

from __future__ import annotations

import json
from typing import Any

import paddle

Shape = tuple[int, ...]


def seed(value: int) -> None:
    paddle.seed(value % 2**63)


def get_state() -> str:
    return json.dumps([state.__getstate__() for state in paddle.get_rng_state()])


def set_state(text: str) -> None:
    kind = type(paddle.get_rng_state()[0])
    states = []
    for fields in json.loads(text):
        states.append(kind.__new__(kind))  # type: ignore[call-overload]
        states[-1].__setstate__(tuple(fields))
    paddle.set_rng_state(states)


def uniform(shape: Shape, dtype: str) -> Any:
    return paddle.rand(list(shape), dtype=dtype)


def normal(shape: Shape, dtype: str) -> Any:
    return paddle.randn(list(shape), dtype=dtype)


def below(shape: Shape, span: int) -> Any:
    """Integers from 0 up to `span`, which is less than 2**31."""
    return paddle.randint(0, span, list(shape), "int64")


def permutation(count: int) -> Any:
    return paddle.randperm(count, dtype="int64")
