"""`torch.cuda`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.ops.devices import card_count, current_card, place_named


@export("cuda.device_count")
def device_count() -> int:
    return card_count()


@export("cuda.is_available")
def is_available() -> bool:
    return device_count() > 0


@export("cuda.current_device")
def current_device() -> int | None:
    return place_named("cuda")


@export("cuda.set_device")
def set_device(device: Any) -> None:
    if isinstance(device, int) and device < 0:
        return
    if (card := place_named(device)) is None:
        raise ValueError(f"expected a cuda device, not {device}")
    current_card[0] = card


@export("cuda.device")
@contextlib.contextmanager
def device(device: Any) -> Iterator[None]:
    before = current_card[0]
    if device is not None:
        set_device(device)
    try:
        yield
    finally:
        current_card[0] = before


@export("cuda.manual_seed", "cuda.manual_seed_all")
def manual_seed(seed: int) -> None:
    if is_available():
        torch.manual_seed(seed)
