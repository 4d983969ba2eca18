"""How `audit`, `check_port` and `copy_weights` reach into a Paddle model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

FORWARD = "forward"
_NAMES = {"_mean": "running_mean", "_variance": "running_var"}


def is_model(value: Any) -> bool:
    return isinstance(value, paddle.nn.Layer)


def seed(number: int) -> None:
    paddle.seed(number)


def layers(model: Any, prefix: str = "") -> list[tuple[str, Any]]:
    """Paddle's own listing gives a shared layer only one of its names."""
    found = [(prefix, model)]
    for name, child in model._sub_layers.items():
        if child is not None:
            found += layers(child, f"{prefix}.{name}".lstrip("."))
    return found


def own_weights(layer: Any) -> dict[str, Any]:
    buffers = {k: v for k, v in layer._buffers.items() if k not in layer._non_persistable_buffer_names_set}
    return {name: value for name, value in {**layer._parameters, **buffers}.items() if value is not None}


def in_pytorch(layer: Any, name: str) -> tuple[str, bool]:
    kind = type(layer).__name__
    if (name == "scale" and kind.startswith("InstanceNorm")) or (name == "_weight" and kind == "PReLU"):
        return "weight", False
    return _NAMES.get(name, name), name == "weight" and isinstance(layer, paddle.nn.Linear)


def is_trained(weight: Any) -> bool:
    return not weight.stop_gradient


def assign(weight: Any, value: Any) -> None:
    with paddle.no_grad():
        weight.set_value(value)


def substitute(layer: Any, name: str, value: Any) -> None:
    (layer._parameters if name in layer._parameters else layer._buffers)[name] = value
    if name in vars(layer):
        vars(layer)[name] = value


def set_training(layer: Any, training: bool) -> None:
    if training:
        layer.train()
    else:
        layer.eval()


def to_float64(model: Any) -> None:
    model.to(dtype="float64")


def gradients(loss: Any, tensors: list[Any]) -> list[Any]:
    """It leaves what has accumulated as it was. `paddle.grad` would refuse a recomputed layer."""
    accumulated = [_take_gradient(tensor) for tensor in tensors]
    if not loss.stop_gradient:
        loss.backward()
    found = [_take_gradient(tensor) for tensor in tensors]
    for tensor, gradient in zip(tensors, accumulated, strict=True):
        if gradient is not None:
            tensor.grad = gradient
    return found


def _take_gradient(tensor: Any) -> Any:
    gradient = tensor.grad
    if gradient is not None:
        with paddle.no_grad():
            gradient = gradient.clone()
        tensor.clear_gradient(False)
    return gradient


def track(tensor: Any) -> None:
    tensor.stop_gradient = False


def zero_grad(optimizer: Any) -> None:
    if hasattr(optimizer, "clear_grad"):
        optimizer.clear_grad(set_to_zero=False)
    else:
        optimizer.zero_grad()


def rate_reader(optimizer: Any) -> Callable[[], list[float]]:
    """A group's or a weight's own rate is a factor on the optimizer's."""
    groups = [g["params"] if isinstance(g, dict) else [g] for g in optimizer._param_groups]
    factors = sorted({w.optimize_attr.get("learning_rate", 1.0) for group in groups for w in group})
    return lambda: [float(optimizer.get_lr() * factor) for factor in factors]
