"""How `audit`, `check_port` and `copy_weights` reach into a Jittor model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jittor as jt

FORWARD = "execute"


def is_model(value: Any) -> bool:
    return isinstance(value, jt.Module)


def seed(number: int) -> None:
    jt.set_global_seed(number)


def layers(model: Any, prefix: str = "") -> list[tuple[str, Any]]:
    found = [(prefix, model)]
    for name, child in _members(model).items():
        if is_model(child):
            found += layers(child, f"{prefix}.{name}".lstrip("."))
    return found


def own_weights(layer: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in _members(layer).items()
        if isinstance(value, jt.Var) and not name.startswith("_") and getattr(value, "persistent", True)
    }


def _members(layer: Any) -> dict[str, Any]:
    held = layer.layers if isinstance(layer, jt.nn.Sequential) else {}
    listed = layer.params if isinstance(layer, jt.nn.ParameterList) else {}
    return {str(name): value for name, value in {**held, **listed, **vars(layer)}.items()}


def in_pytorch(layer: Any, name: str) -> tuple[str, bool]:
    return name, False


def is_trained(weight: Any) -> bool:
    return bool(weight.dtype.is_float() and not weight.is_stop_grad())


def assign(weight: Any, value: Any) -> None:
    frozen = weight.is_stop_grad()
    weight.update(value.stop_grad() if frozen else value)
    weight.sync()


def substitute(layer: Any, name: str, value: Any) -> None:
    setattr(layer, name, value)


def set_training(layer: Any, training: bool) -> None:
    """Jittor's own `eval` also stops the parameters' gradients."""
    for _, part in layers(layer):
        part.is_train = training


def gradients(loss: Any, tensors: list[Any]) -> list[Any]:
    return list(jt.grad(loss, tensors))


def track(tensor: Any) -> None:
    tensor.start_grad()


def zero_grad(optimizer: Any) -> None:
    optimizer.zero_grad()


def rate_reader(optimizer: Any) -> Callable[[], list[float]]:
    return lambda: [float(group.get("lr", optimizer.lr)) for group in optimizer.param_groups]


def finish_work() -> None:
    jt.sync_all(True)
