"""Where Paddle keeps a tensor. A place is a card's number, or None for the CPU."""

from __future__ import annotations

from typing import Any

import paddle


def card_count() -> int:
    return int(paddle.device.cuda.device_count()) if paddle.is_compiled_with_cuda() else 0


def default_place() -> int | None:
    kind, _, card = paddle.get_device().partition(":")
    return int(card) if kind == "gpu" else None


def set_default_place(card: int | None) -> None:
    paddle.set_device("cpu" if card is None else f"gpu:{card}")


def place_of(x: Any) -> int | None:
    return int(x.place.gpu_device_id()) if x.place.is_gpu_place() else None


def can_move(card: int | None) -> bool:
    return True


def moved(x: Any, card: int | None) -> Any:
    return x.cpu() if card is None else x.cuda(card)


def sharing(array: Any) -> Any:
    """A tensor on the array's own memory, or None."""
    can_share = array.flags.c_contiguous and array.flags.writeable and array.flags.aligned
    return paddle.from_dlpack(array) if can_share and array.size and array.ndim else None
