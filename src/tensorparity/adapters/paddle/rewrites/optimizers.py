"""PyTorch's optimizers. Paddle's own have no dampening, and round Adam's betas to float32."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import paddle

from tensorparity import rewrite


class Optimizer:
    moved: Any

    def __init__(self, params: Any, **defaults: Any) -> None:
        params = list(params)
        groups = params if isinstance(params[0], dict) else [{"params": params}]
        self.param_groups = [defaults | g | {"params": list(g["params"])} for g in groups]
        self.members: Any = [
            (p, group, defaultdict(int)) for group in self.param_groups for p in group["params"]
        ]

    def zero_grad(self) -> None:
        for p, _, _ in self.members:
            p.clear_gradient(False)

    def step(self) -> None:
        for p, group, state in self.members:
            if p.grad is not None:
                state["step"] += 1
                with paddle.no_grad():
                    p.set_value(self.moved(p, p.grad, state, group))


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
    peak = state.get("peak", state["square"])
    state["peak"] = state["square"].maximum(peak) if group["amsgrad"] else state["square"]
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


@rewrite("torch.nn.utils.clip_grad_norm_")
def clip_grad_norm_(parameters: Any, max_norm: float, norm_type: float = 2.0) -> Any:
    parameters = [parameters] if paddle.is_tensor(parameters) else parameters
    gradients = [p.grad for p in parameters if p.grad is not None]
    if not gradients:
        return paddle.zeros([])
    with paddle.no_grad():
        total = paddle.linalg.vector_norm(paddle.concat([g.flatten() for g in gradients]), norm_type)
        for g in gradients:
            g.multiply_((max_norm / (total + 1e-6)).clip(max=1.0))
    return total
