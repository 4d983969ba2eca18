"""How `audit`, `check_port` and `copy_weights` reach into a Paddle model."""

from __future__ import annotations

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
    for tensor in tensors:
        tensor.clear_gradient(False)
    if not loss.stop_gradient:
        loss.backward()
    return [tensor.grad for tensor in tensors]


def track(tensor: Any) -> None:
    tensor.stop_gradient = False


def zero_grad(optimizer: Any) -> None:
    if hasattr(optimizer, "clear_grad"):
        optimizer.clear_grad(set_to_zero=False)
    else:
        optimizer.zero_grad()
