"""What the programs of recorded layers and optimizers call, inside a worker."""

from __future__ import annotations

from typing import Any

from tensorparity.core.protocols import Driver
from tensorparity.engine.weights import models_of, slots


def set_up(driver: Driver, layer: Any, training: bool, /, **weights: Any) -> None:
    """Give a layer the recorded weights, in its own layout, such that gradients reach them."""
    models, found = models_of(driver), slots(driver, layer)
    models.set_training(layer, training)
    if absent := sorted(set(weights) ^ set(found)):
        raise ValueError(f"only one of the two layers has {', '.join(absent)}")
    for name, slot in found.items():
        weight = weights[name].transpose([1, 0]) if slot.transposed else weights[name]
        if tuple(weight.shape) != tuple(slot.tensor.shape):
            raise ValueError(f"the layer's {name} has the shape {tuple(slot.tensor.shape)}")
        models.substitute(layer, slot.own_name, weight)


def weight_of(driver: Driver, layer: Any, name: str) -> Any:
    return slots(driver, layer)[name].tensor.detach()


def take_steps(driver: Driver, optimizer: Any, weight: Any, gradients: Any, count: int) -> Any:
    for step in range(count):
        models_of(driver).zero_grad(optimizer)
        driver.backward((weight * gradients[step].detach()).sum(), optimizer)
        optimizer.step()
    return weight
