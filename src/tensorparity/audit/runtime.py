"""What recorded programs call, inside a worker."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver
from tensorparity.engine.weight_names import filled_by
from tensorparity.engine.weights import models_of, slots

HELPERS = "device_kind gradients_of in_group laid_out rates set_up tabled take_steps weight_of with_gradients"


def set_up(driver: Driver, layer: Any, training: bool, weights: dict[str, Any]) -> None:
    """Give a layer the recorded weights, in its own layout, such that gradients reach them.

    A weight of None is one that its constructor got.
    """
    models, passed = models_of(driver), [name for name, weight in weights.items() if weight is None]
    found = {name: slot for name, slot in slots(driver, layer).items() if name not in passed}
    models.set_training(layer, training)
    given = [item for item in weights.items() if item[0] not in passed]
    weights = dict(pair for item in given for pair in _as_the_layer_splits_it(*item, found))
    # Paddle's recurrent layers list each weight twice.
    names = {id(found[name].tensor): name for name in weights if name in found}
    unfilled = {name for name, slot in found.items() if id(slot.tensor) not in names}
    if absent := sorted(weights.keys() - found.keys() | unfilled):
        raise ValueError(f"only one of the two layers has {', '.join(absent)}")
    replaced = {}
    for key, name in names.items():
        replaced[key] = weights[name].transpose([1, 0]) if found[name].transposed else weights[name]
        if tuple(replaced[key].shape) != tuple(found[name].tensor.shape):
            raise ValueError(f"the layer's {name} has the shape {tuple(found[name].tensor.shape)}")
    # A list may hold the weights again for a fused kernel, or hide an inner layer, as in Jittor's Conv1d.
    lists = [held for held in vars(layer).values() if isinstance(held, list)]
    hidden = [slot for held in lists for item in held for slot in slots(driver, item).values()]
    for slot in (slot for slot in (*found.values(), *hidden) if id(slot.tensor) in replaced):
        models.substitute(slot.layer, slot.own_name, replaced[id(slot.tensor)])
    for held in lists:
        held[:] = [replaced.get(id(item), item) for item in held]


def _as_the_layer_splits_it(name: str, weight: Any, found: Container[str]) -> list[tuple[str, Any]]:
    parts = filled_by(name, found)
    if len(parts) < 2:
        return [(name, weight)]
    size = weight.shape[0] // len(parts)
    return [(part, weight[at * size : (at + 1) * size]) for at, part in enumerate(parts)]


def weight_of(driver: Driver, layer: Any, name: str) -> Any:
    return slots(driver, layer)[name].tensor.detach()


def laid_out(torch: Any, x: Any, order: Sequence[int], gaps: Sequence[int], repeated: Sequence[int]) -> Any:
    """The same values in the layout that `recording.layouts` describes, where a framework has strides."""
    if not hasattr(x, "is_contiguous"):
        return x
    shape = list(x.shape)
    if repeated:
        x = x[tuple(slice(1 if axis in repeated else None) for axis in range(len(shape)))]
    x = x.permute(list(order)).contiguous()
    kept = tuple(slice(size if place in gaps else 0, None) for place, size in enumerate(x.shape))
    for place in gaps:
        x = torch.cat([x, x], place) if place < len(shape) else torch.stack([x, x], -1)[..., 0]
    x = x[kept].permute([order.index(axis) for axis in range(len(shape))])
    return x.expand(shape) if repeated else x


def device_kind(driver: Driver, x: Any) -> str:
    return driver.device_of(x).partition(":")[0]


def in_group(weight: Any, options: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {"params": [weight]} | {name: options[name] for name in names}


def take_steps(driver: Driver, optimizer: Any, weight: Any, gradients: Any, count: int, passes: int) -> Any:
    for step in range(count):
        models_of(driver).zero_grad(optimizer)
        for _ in range(passes):
            driver.backward((weight * gradients[step].detach()).sum() / passes, optimizer)
        optimizer.step()
    return weight


def with_gradients(torch: Any, gradients: list[Any]) -> list[Any]:
    weights = [torch.nn.Parameter(gradient.detach() * 0) for gradient in gradients]
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient
    return weights


def gradients_of(weights: list[Any]) -> list[Any]:
    return [weight.grad for weight in weights]


def tabled(factors: list[float]) -> Callable[[int], float]:
    """Stands for the user's function, which a recording cannot hold."""
    return lambda epoch: factors[epoch]


def rates(optimizer: Any, scheduler: Any, given: list[list[float]]) -> Any:
    """Those of each group, before each step and after the last."""
    seen = [[group["lr"] for group in optimizer.param_groups]]
    for arguments in given:
        scheduler.step(*arguments)
        seen.append([group["lr"] for group in optimizer.param_groups])
    return np.array(seen, "float32")
