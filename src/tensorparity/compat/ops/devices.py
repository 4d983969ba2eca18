"""Devices, layouts and memory formats. New tensors go where the framework puts them by default."""

from __future__ import annotations

import functools
import operator
import re
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.framework import kernels, require_selected
from tensorparity.compat.core.registry import attribute, export, export_value
from tensorparity.compat.core.tensor import Tensor, call

kernel = kernels("devices")
card_count = functools.cache(kernel.card_count)
_TYPES = "cpu cuda ipu xpu mkldnn opengl opencl ideep hip ve fpga maia xla lazy vulkan mps meta hpu mtia"
_SPELLING = re.compile(rf"({_TYPES.replace(' ', '|')})(?::(0|[1-9]\d*))?")


@export("device")
class device:
    __module__ = "torch"  # a checkpoint names it as PyTorch does
    type: str
    index: int | None

    def __init__(self, type: Any, index: int | None = None) -> None:
        if not isinstance(type, str | device | int):
            raise TypeError(f"a device is a string, a card's number or a torch.device, not {type!r}")
        found = _SPELLING.fullmatch(f"cuda:{type}" if isinstance(type, int) else str(type))
        if not found:
            raise RuntimeError(f"{type!r} names no device: write 'cpu', 'cuda' or 'cuda:N'")
        if index is not None and (found[2] or index < 0):
            raise RuntimeError(f"the device {type!r} cannot take the index {index}")
        self.type = found[1]
        self.index = int(found[2]) if found[2] else None if index is None else operator.index(index)

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        return f"device(type={self.type!r}{'' if self.index is None else f', index={self.index}'})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and (self.type, self.index) == (other.type, other.index)

    def __hash__(self) -> int:
        return hash((self.type, self.index))

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (str(self),)

    def __enter__(self) -> device:
        before = get_default_device()
        set_default_device(self)
        _outer_defaults.append(before)
        return self

    def __exit__(self, *error: object) -> None:
        set_default_device(_outer_defaults.pop())


_outer_defaults: list[device] = []
current_card: list[int | None] = [None]  # as `torch.cuda.set_device` chose it
_device_at = functools.cache(lambda card: device("cpu" if card is None else card))


def place_named(name: Any) -> int | None:
    """The number of a card that is there, or None for the CPU."""
    wanted = name if isinstance(name, device) else device(name)
    if wanted.type == "cpu":
        return None
    if wanted.type != "cuda":
        raise not_supported(f"the device {wanted.type!r}")
    card = next(n for n in (wanted.index, current_card[0], kernel.default_place(), 0) if n is not None)
    if card >= card_count():
        raise RuntimeError(f"there is no device {wanted}: {require_selected()} has {card_count()} cards here")
    return card


def placed(tensor: Tensor, name: Any) -> Tensor:
    """The tensor itself if it is there already, or if `name` is None."""
    if name is None or (card := place_named(name)) == place_of(tensor):
        return tensor
    if not kernel.can_move(card):
        raise not_supported("one tensor on a card in Jittor", "call torch.set_default_device('cuda') first")
    moved: Tensor = call(kernel.moved, tensor, card, shape=tensor._shape, paired=tensor._dtype.is_paired)
    return moved


def place_of(tensor: Tensor) -> int | None:
    return kernel.place_of(tensor._native) if card_count() else None


@attribute("device")
def device_of(self: Tensor) -> device:
    return _device_at(place_of(self))


@attribute("is_cuda")
def is_cuda(self: Tensor) -> bool:
    return place_of(self) is not None


@attribute("is_cpu")
def is_cpu(self: Tensor) -> bool:
    return place_of(self) is None


@export("get_device", "Tensor.get_device")
def get_device(input: Tensor) -> int:
    card = place_of(input)
    return -1 if card is None else card


@export("get_default_device")
def get_default_device() -> device:
    return _device_at(kernel.default_place())


@export("set_default_device")
def set_default_device(device: Any) -> None:
    kernel.set_default_place(None if device is None else place_named(device))


class _Constant:
    def __init__(self, name: str) -> None:
        self.name = name
        export_value(self, name)

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    def __reduce__(self) -> str:
        return self.name


@export("layout")
class layout(_Constant):
    pass


@export("memory_format")
class memory_format(_Constant):
    pass


strided, sparse_coo, sparse_csr = map(layout, ("strided", "sparse_coo", "sparse_csr"))
contiguous_format, preserve_format, channels_last, channels_last_3d = map(
    memory_format, ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d")
)
export_value(property(lambda self: strided), "Tensor.layout")
for _kind in ("sparse", "sparse_csr", "quantized", "meta", "mkldnn", "nested", "mps", "xpu", "xla"):
    export_value(property(lambda self: False), f"Tensor.is_{_kind}")


def accept_hints(**hints: object) -> None:
    """For the flags that only make PyTorch faster."""
    for name, value in hints.items():
        if value not in (None, False, True):
            raise TypeError(f"{name} must be a bool, not {type(value).__name__}")
