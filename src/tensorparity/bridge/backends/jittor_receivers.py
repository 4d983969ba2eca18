"""Hands gradients to Jittor's optimizers and watches: its variables cannot store their own."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import jittor as jt

from ..errors import LostGradientWarning
from ..frameworks import Tensor
from .jittor_graph import (
    ANCHOR,
    OWN_NAME,
    Ancestor,
    ancestors,
    first_order_only,
    loss_with_gradients,
    zeros_like,
)

if TYPE_CHECKING:
    from ..jittor_training import Watch


class Receivers:
    def __init__(self) -> None:
        self._optimizers: WeakSet[Any] = WeakSet()
        self.watches: WeakSet[Watch] = WeakSet()

    def attach(self, optimizer: Any) -> None:
        self._optimizers.add(optimizer)
        others = [each for each in _extra_targets(optimizer) if each is not ANCHOR]
        optimizer.set_input_into_param_group([*others, ANCHOR])

    def differentiate(self, loss: Tensor, targets: Sequence[Tensor]) -> list[Tensor]:
        *gradients, _ = jt.grad(loss, [*targets, ANCHOR])
        return first_order_only(gradients, depends_on=[loss])

    def deliver(self, variables: Sequence[Tensor], gradients: Sequence[Tensor], must_arrive: bool) -> None:
        """Runs one backward pass from `variables`, towards all that has asked for a gradient."""
        optimizers, watches = list(self._optimizers), list(self.watches)
        wanted = [parameter for optimizer in optimizers for parameter in _trainable(optimizer)]
        wanted += [variable for watch in watches for variable in watch.variables]
        reached = {ancestor.id: ancestor for ancestor in ancestors(variables)}
        targets = {each.id: each for each in [*wanted, ANCHOR] if each.id in reached}
        _warn_of_losses(list(reached.values()), set(targets), must_arrive)
        if not targets:
            return
        results = jt.grad(loss_with_gradients(variables, gradients), list(targets.values()))
        arrived = {key: result.stop_grad() for key, result in zip(targets, results, strict=True)}
        for optimizer in optimizers:
            _add_to_optimizer(optimizer, arrived)
        for watch in watches:
            _add_to_watch(watch, arrived)
        jt.sync(results)  # pending, they would keep the whole graph alive


def _trainable(optimizer: Any) -> list[Tensor]:
    return [each for group in optimizer.param_groups for each in group["params"] if not each.is_stop_grad()]


def _extra_targets(optimizer: Any) -> list[Tensor]:
    return list(optimizer._Optimizer__input_params)  # it has a setter, but no getter


def _add_to_optimizer(optimizer: Any, arrived: dict[int, Tensor]) -> None:
    parameters = _trainable(optimizer)
    if not any(parameter.id in arrived for parameter in parameters):
        return
    gradients = [arrived[each.id] if each.id in arrived else zeros_like(each) for each in parameters]
    extra_targets, step_count = _extra_targets(optimizer), optimizer.n_step
    is_first_of_step = optimizer._Optimizer__zero_grad
    optimizer.set_input_into_param_group([])  # the crossings have had their gradients
    try:
        optimizer.backward(loss_with_gradients(parameters, gradients), retain_graph=True)
    finally:
        optimizer.set_input_into_param_group(extra_targets)
    if not is_first_of_step:
        optimizer.n_step = step_count  # Adam corrects its bias by the number of backward calls


def _add_to_watch(watch: "Watch", arrived: dict[int, Tensor]) -> None:
    for position, variable in enumerate(watch.variables):
        if variable.id in arrived:
            total, gradient = watch.gradients[position], arrived[variable.id]
            watch.gradients[position] = (gradient.clone() if total is None else total + gradient).stop_grad()


def _warn_of_losses(reached: list[Ancestor], target_ids: set[int], must_arrive: bool) -> None:
    missed = [
        each for each in reached if each.is_held_leaf and each.id not in target_ids and each.name != OWN_NAME
    ]
    if target_ids - {ANCHOR.id}:
        # All of Jittor's floats require a gradient, input data too. Only a module's parameters have names.
        missed = [each for each in missed if each.name]
    if missed or (must_arrive and not target_ids):
        names = ", ".join(sorted({each.name or "unnamed" for each in missed})) or "since updated or deleted"
        warnings.warn(
            f"a gradient reached Jittor variables that nothing collects it for ({names}). "
            "Call bridge.attach(optimizer) on their optimizer, or keep a bridge.Watch(variables). "
            "If none is wanted, call stop_grad() on them, or convert with no_gradient=True.",
            LostGradientWarning,
            stacklevel=1,
        )


RECEIVERS = Receivers()
