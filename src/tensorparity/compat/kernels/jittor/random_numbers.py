"""Jittor's generator. Its state is a string."""

from __future__ import annotations

import hashlib
from typing import Any

import jittor as jt

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.kernels.jittor.base import Shape

# On the CPU it is C++'s minstd_rand0, whose whole state is its last number. Seeding sets that number.
_MULTIPLIER, _MODULUS = 16807, 2**31 - 1


def seed(value: int) -> None:
    """Hashed, since small seeds would give small first numbers, and related sequences."""
    digest = hashlib.sha256(str(value).encode()).digest()
    set_state(str(1 + int.from_bytes(digest, "little") % (_MODULUS - 1)))


def get_state() -> str:
    """Jittor does not tell it, but one draw gives it away. The draw is then undone."""
    if not jt.flags.use_cuda:
        jt.sync_all()
        drawn = _probe()
        for rounding in (1, 0, 2):
            last = int(drawn * (_MODULUS - 1)) + rounding
            state = last * pow(_MULTIPLIER, -2, _MODULUS) % _MODULUS
            jt.set_seed(state)
            if _probe() == drawn:
                jt.set_seed(state)
                return str(state)
    raise not_supported(
        "generators and their states with this build or device of Jittor", "use torch.manual_seed"
    )


def _probe() -> float:
    return float(uniform((2,), "float64").numpy()[0])


def set_state(text: str) -> None:
    state = int(text)
    jt.sync_all()  # else draws that are still pending would use the new state
    jt.set_seed(state)


def _draw(shape: Shape, dtype: str, kind: str) -> Any:
    """At once, so that the order of draws is the program's."""
    drawn = jt.ops.random(list(shape or (1,)), dtype, kind)
    drawn.sync(False, False)
    return drawn


def uniform(shape: Shape, dtype: str) -> Any:
    return _draw(shape, dtype, "uniform")


def normal(shape: Shape, dtype: str) -> Any:
    return _draw(shape, dtype, "normal")


def below(shape: Shape, span: int) -> Any:
    """Integers from 0 up to `span`, which is less than 2**31."""
    drawn = uniform(shape, "float64").reshape([-1])
    spans = jt.array([span, span], "float64").reindex(drawn.shape, ["0"])
    return (drawn * spans).int64().reshape(list(shape or (1,)))


def permutation(count: int) -> Any:
    return jt.argsort(uniform((count,), "float64"), 0, False, "int64")[0]
