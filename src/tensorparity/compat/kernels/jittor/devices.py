"""One flag places all of Jittor's variables. A place is a card's number, or None for the CPU."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import scalar_copy


def card_count() -> int:
    """A process uses one card at most."""
    return min(int(jt.get_device_count()), 1) if jt.has_cuda else 0


def default_place() -> int | None:
    return 0 if jt.flags.use_cuda else None


def set_default_place(card: int | None) -> None:
    if card != default_place():
        jt.flags.use_cuda = int(card is not None)
        scalar_copy.build_for_the_widest_dtype()  # each device has its own kernels


def place_of(x: Any) -> int | None:
    return default_place()


def can_move(card: int | None) -> bool:
    """To the CPU in name only: Jittor fetches a variable from the card whenever it is read."""
    return card is None


def moved(x: Any, card: int | None) -> Any:
    return x.clone()


def sharing(array: Any) -> None:
    """Jittor computes late, so a write to a shared array would change results asked for before it."""
