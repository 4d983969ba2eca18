"""Reads and spells devices. Imports no framework, and needs no GPU."""

import operator
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from .frameworks import FrameworkLike, framework_name

DeviceLike: TypeAlias = Any  # an int, a string, a torch.device or a Paddle place

_SPELLING = re.compile(r"(cpu|cuda|gpu)(?::([0-9]+))?")


@dataclass(frozen=True)
class Device:
    is_gpu: bool
    index: int | None = None  # None on a GPU is PyTorch's "current card"

    def spelled_for(self, framework: str) -> str:
        if not self.is_gpu:
            return "cpu"
        if framework == "paddle":
            return f"gpu:{self.index or 0}"
        if framework == "torch":
            return "cuda" if self.index is None else f"cuda:{self.index}"
        if self.index:
            raise ValueError(
                f"Jittor cannot address card {self.index}: it has only the global flags.use_cuda. "
                f"Start the process with CUDA_VISIBLE_DEVICES={self.index}, and use card 0."
            )
        return "cuda"


CPU = Device(is_gpu=False)


def translate_device(device: DeviceLike, to: FrameworkLike) -> str:
    """The string that names `device` in the framework `to`, such as "cuda:1", "gpu:1" or "cpu".

    `device` is a card's number, a string in any framework's spelling, a `torch.device` or a Paddle place.
    """
    return parse_device(device).spelled_for(framework_name(to))


def parse_device(device: DeviceLike) -> Device:
    if isinstance(device, str):
        return _parse_string(device)
    if hasattr(device, "is_gpu_place"):
        return _parse_place(device)
    if (type(device).__module__, type(device).__name__) == ("torch", "device"):
        return _parse_string(str(device))
    if isinstance(device, bool) or not hasattr(device, "__index__"):
        raise TypeError(
            f"a device is an int, a string, a torch.device or a Paddle place, not {type(device).__name__}"
        )
    index = operator.index(device)
    if index < 0:
        raise ValueError(f"a card's number cannot be negative, got {index}; the CPU is 'cpu'")
    return Device(is_gpu=True, index=index)


def _parse_string(text: str) -> Device:
    match = _SPELLING.fullmatch(text)
    if match is None:
        raise ValueError(f"unsupported device {text!r}: expected 'cpu', 'cuda', 'cuda:N', 'gpu' or 'gpu:N'")
    kind, index = match.groups()
    if kind == "cpu":
        return CPU
    if index is not None:
        return Device(is_gpu=True, index=int(index))
    return Device(is_gpu=True, index=None if kind == "cuda" else 0)


def _parse_place(place: Any) -> Device:
    if place.is_gpu_place():
        return Device(is_gpu=True, index=place.gpu_device_id())
    if place.is_cpu_place() or place.is_cuda_pinned_place():
        return CPU
    raise ValueError(f"unsupported device {place}: only the CPU and CUDA cards can be translated")
