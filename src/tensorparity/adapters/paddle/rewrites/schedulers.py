"""Paddle's schedules, driven from outside the optimizer as PyTorch's are."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import paddle

from tensorparity import rewrite


class Scheduler:
    """Gives each group of a rewritten optimizer the schedule `kind(its rate, *args)`."""

    def __init__(self, optimizer: Any, kind: Any, *args: Any) -> None:
        self.schedules = [(group, kind(group["lr"], *args)) for group in optimizer.param_groups]
        for group, schedule in self.schedules:
            group["lr"] = schedule.last_lr

    def step(self) -> None:
        for group, schedule in self.schedules:
            schedule.step()
            group["lr"] = schedule.last_lr

    def get_last_lr(self) -> list[float]:
        return [group["lr"] for group, _ in self.schedules]


@rewrite("torch.optim.lr_scheduler.LambdaLR")
def lambda_lr(optimizer: Any, lr_lambda: Callable[[int], float]) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.LambdaDecay, lr_lambda)


@rewrite("torch.optim.lr_scheduler.StepLR")
def step_lr(optimizer: Any, step_size: int, gamma: float = 0.1) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.StepDecay, step_size, gamma)


@rewrite("torch.optim.lr_scheduler.MultiStepLR")
def multi_step_lr(optimizer: Any, milestones: Iterable[int], gamma: float = 0.1) -> Scheduler:
    milestones = list(milestones)  # MultiStepDecay refuses a repeated one
    return lambda_lr(optimizer, lambda epoch: gamma ** sum(epoch >= m for m in milestones))


@rewrite("torch.optim.lr_scheduler.ExponentialLR")
def exponential_lr(optimizer: Any, gamma: float) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.ExponentialDecay, gamma)


@rewrite("torch.optim.lr_scheduler.LinearLR")
def linear_lr(
    optimizer: Any, start_factor: float = 1 / 3, end_factor: float = 1.0, total_iters: int = 5
) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.LinearLR, total_iters, start_factor, end_factor)


@rewrite("torch.optim.lr_scheduler.CosineAnnealingLR")
def cosine_annealing_lr(optimizer: Any, T_max: int, eta_min: float = 0.0) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.CosineAnnealingDecay, T_max, eta_min)


@rewrite("torch.optim.lr_scheduler.CosineAnnealingWarmRestarts")
def cosine_annealing_warm_restarts(
    optimizer: Any, T_0: int, T_mult: int = 1, eta_min: float = 0.0
) -> Scheduler:
    return Scheduler(optimizer, paddle.optimizer.lr.CosineAnnealingWarmRestarts, T_0, T_mult, eta_min)


@rewrite("torch.optim.lr_scheduler.ReduceLROnPlateau")
class ReduceLROnPlateau:
    """Paddle's ReduceOnPlateau ignores a new best value that comes during the cooldown."""

    def __init__(
        self,
        optimizer: Any,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        *,
        cooldown: int = 0,
        min_lr: float = 0.0,
    ) -> None:
        self.groups, self.factor, self.min_lr = optimizer.param_groups, factor, min_lr
        self.patience, self.cooldown, self.threshold = patience, cooldown, threshold
        self.sign = {"min": 1, "max": -1}[mode]
        self.best, self.waited, self.resting = math.inf, 0, 0

    def step(self, metrics: Any) -> None:
        loss = self.sign * float(metrics)
        self.waited = 0 if self.resting else self.waited + 1
        self.resting = max(self.resting - 1, 0)
        if loss < self.best * (1 - self.sign * self.threshold):
            self.best, self.waited = loss, 0
        if self.waited > self.patience:
            self.waited, self.resting = 0, self.cooldown
            for group in self.groups:
                group["lr"] = min(group["lr"], max(group["lr"] * self.factor, self.min_lr))
