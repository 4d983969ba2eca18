"""Adam and its kin."""

from __future__ import annotations

import math

from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, write
from tensorparity.compat.optim.optimizer import Group, Params
from tensorparity.compat.optim.stepping import State, Stepping, average, count_step, kept, with_decay

Betas = tuple[float, float]


def _moments(value: Tensor, gradient: Tensor, state: State, group: Group) -> tuple[Tensor, Tensor]:
    """Updates the two running means. Returns the value and the gradient after weight decay."""
    if not group["decoupled_weight_decay"]:
        gradient = with_decay(gradient, value, group)
    elif group["weight_decay"]:
        value = value * (1 - group["lr"] * group["weight_decay"])
    average(state, "exp_avg", gradient, group["betas"][0])
    average(state, "exp_avg_sq", gradient * gradient, group["betas"][1])
    return value, gradient


@export("optim.Adam", "optim.adam.Adam")
class Adam(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.001,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        own = dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad, maximize=maximize)
        common = dict(foreach=foreach, capturable=capturable, differentiable=differentiable, fused=fused)
        super().__init__(params, **own, **common, decoupled_weight_decay=decoupled_weight_decay)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        step, (first, second) = count_step(state), group["betas"]
        value, _ = _moments(value, gradient, state, group)
        square = state["exp_avg_sq"]
        if group["amsgrad"]:
            peak = kept(state, "max_exp_avg_sq", value)
            square = write(peak, peak.maximum(square))
        root = math.sqrt(1 - second**step)  # moved onto the numbers, which spares a pass over the tensor
        rate = group["lr"] * root / (1 - first**step)
        return value - state["exp_avg"] / (square.sqrt() + group["eps"] * root) * rate


@export("optim.AdamW", "optim.adamw.AdamW")
class AdamW(Adam):
    def __init__(
        self,
        params: Params,
        lr: float = 0.001,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )


@export("optim.Adamax", "optim.adamax.Adamax")
class Adamax(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.002,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        common = dict(
            foreach=foreach, maximize=maximize, differentiable=differentiable, capturable=capturable
        )
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, **common)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        step, (first, second) = count_step(state), group["betas"]
        gradient = with_decay(gradient, value, group)
        mean, peak = average(state, "exp_avg", gradient, first), kept(state, "exp_inf", value)
        write(peak, (peak * second).maximum(gradient.abs() + group["eps"]))
        return value - mean / peak * (group["lr"] / (1 - first**step))


@export("optim.NAdam", "optim.nadam.NAdam")
class NAdam(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.002,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0,
        momentum_decay: float = 0.004,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        own = dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, momentum_decay=momentum_decay)
        common = dict(
            maximize=maximize, foreach=foreach, capturable=capturable, differentiable=differentiable
        )
        super().__init__(params, **own, decoupled_weight_decay=decoupled_weight_decay, **common)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        step, (first, second) = count_step(state), group["betas"]
        now, after = (first * (1 - 0.96 ** (at * group["momentum_decay"]) / 2) for at in (step, step + 1))
        product = state["mu_product"] = state.get("mu_product", 1.0) * now
        value, gradient = _moments(value, gradient, state, group)
        ahead = gradient * ((1 - now) / (1 - product)) + state["exp_avg"] * (after / (1 - product * after))
        return (
            value - ahead / ((state["exp_avg_sq"] / (1 - second**step)).sqrt() + group["eps"]) * group["lr"]
        )


@export("optim.RAdam", "optim.radam.RAdam")
class RAdam(Stepping):
    def __init__(
        self,
        params: Params,
        lr: float = 0.001,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        own = dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, maximize=maximize, foreach=foreach)
        own |= dict(capturable=capturable, decoupled_weight_decay=decoupled_weight_decay)
        super().__init__(params, **own, differentiable=differentiable)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        step, (first, second) = count_step(state), group["betas"]
        value, _ = _moments(value, gradient, state, group)
        rate, seen = group["lr"] / (1 - first**step), 1 - second**step
        longest = 2 / (1 - second) - 1
        length = longest - 2 * step * second**step / seen  # of the plain mean that the running one is like
        if length <= 5:
            return value - state["exp_avg"] * rate
        trust = (length - 4) * (length - 2) * longest / ((longest - 4) * (longest - 2) * length)
        size = state["exp_avg_sq"].sqrt() + group["eps"]
        return value - state["exp_avg"] / size * (rate * math.sqrt(trust * seen))
