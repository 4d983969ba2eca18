"""SGD, and the optimizers that scale it by past gradients."""

from __future__ import annotations

from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, snapshot, write
from tensorparity.compat.optim.optimizer import Group, Params
from tensorparity.compat.optim.stepping import State, Stepping, average, count_step, kept, with_decay


@export("optim.SGD", "optim.sgd.SGD")
class SGD(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.001,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov's momentum needs a momentum and no dampening")
        own = dict(
            lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay, nesterov=nesterov
        )
        super().__init__(
            params, **own, maximize=maximize, foreach=foreach, differentiable=differentiable, fused=fused
        )

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        gradient, momentum = with_decay(gradient, value, group), group["momentum"]
        if momentum:
            if (velocity := state.get("momentum_buffer")) is None:
                velocity = state["momentum_buffer"] = snapshot(gradient)
            else:
                damped = gradient * (1 - group["dampening"]) if group["dampening"] else gradient
                write(velocity, velocity * momentum + damped)
            gradient = gradient + velocity * momentum if group["nesterov"] else velocity
        return value - gradient * group["lr"]


@export("optim.RMSprop", "optim.rmsprop.RMSprop")
class RMSprop(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.01,
        alpha: float = 0.99,
        eps: float = 1e-08,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        own = dict(
            lr=lr, momentum=momentum, alpha=alpha, eps=eps, centered=centered, weight_decay=weight_decay
        )
        common = dict(
            capturable=capturable, foreach=foreach, maximize=maximize, differentiable=differentiable
        )
        super().__init__(params, **own, **common)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        count_step(state)
        gradient = with_decay(gradient, value, group)
        spread = average(state, "square_avg", gradient * gradient, group["alpha"])
        velocity = kept(state, "momentum_buffer", value) if group["momentum"] else None
        if group["centered"]:
            mean = average(state, "grad_avg", gradient, group["alpha"])
            spread = spread - mean * mean
        change = gradient / (spread.sqrt() + group["eps"])
        if velocity is not None:
            change = write(velocity, velocity * group["momentum"] + change)
        return value - change * group["lr"]


@export("optim.Adagrad", "optim.adagrad.Adagrad")
class Adagrad(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.01,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if not initial_accumulator_value >= 0:
            raise ValueError(f"initial_accumulator_value cannot be {initial_accumulator_value}")
        own = dict(lr=lr, lr_decay=lr_decay, eps=eps, weight_decay=weight_decay)
        common = dict(foreach=foreach, maximize=maximize, differentiable=differentiable, fused=fused)
        super().__init__(params, **own, initial_accumulator_value=initial_accumulator_value, **common)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        rate = group["lr"] / (1 + (count_step(state) - 1) * group["lr_decay"])
        gradient = with_decay(gradient, value, group)
        total = kept(state, "sum", value, self.defaults["initial_accumulator_value"])
        write(total, total + gradient * gradient)
        return value - gradient / (total.sqrt() + group["eps"]) * rate


@export("optim.Adadelta", "optim.adadelta.Adadelta")
class Adadelta(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-06,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        common = dict(
            maximize=maximize, capturable=capturable, foreach=foreach, differentiable=differentiable
        )
        super().__init__(params, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay, **common)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        count_step(state)
        gradient, eps = with_decay(gradient, value, group), group["eps"]
        square = average(state, "square_avg", gradient * gradient, group["rho"])
        change = (kept(state, "acc_delta", value) + eps).sqrt() / (square + eps).sqrt() * gradient
        average(state, "acc_delta", change * change, group["rho"])
        return value - change * group["lr"]
