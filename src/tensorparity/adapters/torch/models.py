"""How `audit`, `check_port` and `copy_weights` reach into a PyTorch model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

FORWARD = "forward"


def is_model(value: Any) -> bool:
    return isinstance(value, torch.nn.Module)


def seed(number: int) -> None:
    torch.manual_seed(number)


def layers(model: Any) -> list[tuple[str, Any]]:
    return list(model.named_modules(remove_duplicate=False))


def own_weights(layer: Any) -> dict[str, Any]:
    """The layer's parameters and stored buffers, by its own names for them."""
    buffers = {k: v for k, v in layer._buffers.items() if k not in layer._non_persistent_buffers_set}
    return {name: value for name, value in (layer._parameters | buffers).items() if value is not None}


def in_pytorch(layer: Any, name: str) -> tuple[str, bool]:
    """PyTorch's name for a weight, and whether PyTorch stores its transpose."""
    return name, False


def is_trained(weight: Any) -> bool:
    return bool(weight.requires_grad)


def assign(weight: Any, value: Any) -> None:
    with torch.no_grad():
        weight.copy_(value)


def substitute(layer: Any, name: str, value: Any) -> None:
    """Put a plain tensor in a weight's place, so that gradients reach that tensor."""
    (layer._parameters if name in layer._parameters else layer._buffers)[name] = value


def set_training(layer: Any, training: bool) -> None:
    layer.train(training)


def to_float64(model: Any) -> None:
    model.double()


def gradients(loss: Any, tensors: list[Any]) -> list[Any]:
    if not loss.requires_grad:
        return [None] * len(tensors)
    return list(torch.autograd.grad(loss, tensors, allow_unused=True))


def track(tensor: Any) -> None:
    tensor.requires_grad_()


def zero_grad(optimizer: Any) -> None:
    optimizer.zero_grad()


def rate_reader(optimizer: Any) -> Callable[[], list[float]]:
    return lambda: [float(group["lr"]) for group in optimizer.param_groups]
