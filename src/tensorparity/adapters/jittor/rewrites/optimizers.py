"""PyTorch's optimizers, on the gradients that the rewrite of `backward` leaves."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .autograd import backward, get_grad, mark


class Optimizer(jt.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, params: Any, **defaults: Any) -> None:
        params = list(params)
        groups = params if isinstance(params[0], dict) else [{"params": params}]
        super().__init__([defaults | g | {"params": list(g["params"])} for g in groups], defaults["lr"])
        self.members: Any = [
            (p, group, defaultdict(int)) for group in self.param_groups for p in group["params"]
        ]
        for p, _, _ in self.members:
            mark(p)

    def backward(self, loss: Any) -> None:
        backward(loss)

    def zero_grad(self) -> None:
        for p, _, _ in self.members:
            p.gradient = None

    def step(self) -> None:
        for p, group, state in self.members:
            if p.gradient is not None and p.requires_grad:
                state["step"] += 1
                p.update(self.moved(p.detach().stop_grad(), p.gradient, state, group).detach())


@rewrite("torch.optim.SGD")
class SGD(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
        )

    def moved(self, p: Any, g: Any, state: Any, group: Any) -> Any:
        g, momentum = g + group["weight_decay"] * p, group["momentum"]
        if momentum:
            kept = 1 - group["dampening"] if state["step"] > 1 else 1
            state["velocity"] = momentum * state["velocity"] + kept * g
            g = g + momentum * state["velocity"] if group["nesterov"] else state["velocity"]
        return p - group["lr"] * g


def adam_change(g: Any, state: Any, group: Any) -> Any:
    first, second = group["betas"]
    state["mean"] = first * state["mean"] + (1 - first) * g
    state["square"] = second * state["square"] + (1 - second) * g * g
    state["peak"] = state["square"].maximum(state["peak"]) if group["amsgrad"] else state["square"]
    size = state["peak"].sqrt() / math.sqrt(1 - second ** state["step"]) + group["eps"]
    return group["lr"] / (1 - first ** state["step"]) * state["mean"] / size


@rewrite("torch.optim.Adam")
class Adam(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad)

    def moved(self, p: Any, g: Any, state: Any, group: Any) -> Any:
        return p - adam_change(g + group["weight_decay"] * p, state, group)


@rewrite("torch.optim.AdamW")
class AdamW(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad)

    def moved(self, p: Any, g: Any, state: Any, group: Any) -> Any:
        return p * (1 - group["lr"] * group["weight_decay"]) - adam_change(g, state, group)


@rewrite("torch.optim.RMSprop")
class RMSprop(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 0.01,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            alpha=alpha,
            eps=eps,
            weight_decay=weight_decay,
            momentum=momentum,
            centered=centered,
        )

    def moved(self, p: Any, g: Any, state: Any, group: Any) -> Any:
        g, alpha = g + group["weight_decay"] * p, group["alpha"]
        state["square"] = alpha * state["square"] + (1 - alpha) * g * g
        if group["centered"]:
            state["mean"] = alpha * state["mean"] + (1 - alpha) * g
        size = (state["square"] - state["mean"] * state["mean"]).sqrt() + group["eps"]
        state["velocity"] = group["momentum"] * state["velocity"] + g / size
        return p - group["lr"] * state["velocity"]


@rewrite("torch.optim.Adagrad")
class Adagrad(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 0.01,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
    ) -> None:
        super().__init__(params, lr=lr, lr_decay=lr_decay, weight_decay=weight_decay, eps=eps)
        self.initial_total = initial_accumulator_value

    def moved(self, p: Any, g: Any, state: Any, group: Any) -> Any:
        g = g + group["weight_decay"] * p
        state["total"] = state.get("total", self.initial_total) + g * g
        lr = group["lr"] / (1 + (state["step"] - 1) * group["lr_decay"])
        return p - lr * g / (state["total"].sqrt() + group["eps"])


def with_gradients(parameters: Any) -> list[Any]:
    return [
        p for p in ([parameters] if isinstance(parameters, jt.Var) else parameters) if get_grad(p) is not None
    ]


@rewrite("torch.nn.utils.clip_grad_norm_")
def clip_grad_norm_(parameters: Any, max_norm: float, norm_type: float = 2.0) -> Any:
    parameters = with_gradients(parameters)
    if not parameters:
        return jt.zeros(1)
    sizes = jt.concat([p.gradient.flatten() for p in parameters]).abs()
    total = sizes.max() if norm_type == math.inf else (sizes**norm_type).sum() ** (1 / norm_type)
    for p in parameters:
        p.gradient = p.gradient * (max_norm / (total + 1e-6)).minimum(1.0)
    return total


@rewrite("torch.nn.utils.clip_grad_value_")
def clip_grad_value_(parameters: Any, clip_value: float) -> None:
    for p in with_gradients(parameters):
        p.gradient = p.gradient.clamp(-clip_value, clip_value)
