"""Moves tensors between PyTorch, Paddle and Jittor, and their gradients back. See docs/bridge.md."""

from .conversion import (
    convert,
    jittor2paddle,
    jittor2torch,
    paddle2jittor,
    paddle2torch,
    torch2jittor,
    torch2paddle,
)
from .devices import translate_device
from .errors import LostGradientWarning
from .jittor_training import Watch, attach, jittor_grad
from .wrapping import wrap

__all__ = [
    "LostGradientWarning",
    "Watch",
    "attach",
    "convert",
    "jittor2paddle",
    "jittor2torch",
    "jittor_grad",
    "paddle2jittor",
    "paddle2torch",
    "torch2jittor",
    "torch2paddle",
    "translate_device",
    "wrap",
]
