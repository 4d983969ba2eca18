"""Schedulers on `jt.optim.LambdaLR`, since those of `jt.lr_scheduler` run an epoch late."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {"torch.optim.lr_scheduler.LambdaLR": jt.optim.LambdaLR}


@rewrite("torch.optim.lr_scheduler.StepLR")
def step_lr(optimizer: Any, step_size: int, gamma: float = 0.1) -> Any:
    return jt.optim.LambdaLR(optimizer, lambda epoch: gamma ** (epoch // step_size))


@rewrite("torch.optim.lr_scheduler.MultiStepLR")
def multi_step_lr(optimizer: Any, milestones: Iterable[int], gamma: float = 0.1) -> Any:
    milestones = list(milestones)
    return jt.optim.LambdaLR(optimizer, lambda epoch: gamma ** sum(epoch >= m for m in milestones))


@rewrite("torch.optim.lr_scheduler.ExponentialLR")
def exponential_lr(optimizer: Any, gamma: float) -> Any:
    return jt.optim.LambdaLR(optimizer, lambda epoch: gamma**epoch)


@rewrite("torch.optim.lr_scheduler.LinearLR")
def linear_lr(
    optimizer: Any, start_factor: float = 1 / 3, end_factor: float = 1.0, total_iters: int = 5
) -> Any:
    rise = end_factor - start_factor
    return jt.optim.LambdaLR(optimizer, lambda epoch: start_factor + rise * min(epoch / total_iters, 1))


def cosine(optimizer: Any, progress: Callable[[int], float], eta_min: float) -> Any:
    def falling_to(floor: float) -> Callable[[int], float]:
        return lambda epoch: floor + (1 - floor) * (1 + math.cos(math.pi * progress(epoch))) / 2

    rates = [group.get("lr", optimizer.lr) for group in optimizer.param_groups]
    return jt.optim.LambdaLR(optimizer, [falling_to(eta_min / rate) for rate in rates])


@rewrite("torch.optim.lr_scheduler.CosineAnnealingLR")
def cosine_annealing_lr(optimizer: Any, T_max: int, eta_min: float = 0.0) -> Any:
    return cosine(optimizer, lambda epoch: epoch / T_max, eta_min)


@rewrite("torch.optim.lr_scheduler.CosineAnnealingWarmRestarts")
def cosine_annealing_warm_restarts(optimizer: Any, T_0: int, T_mult: int = 1, eta_min: float = 0.0) -> Any:
    def progress(epoch: int) -> float:
        period = T_0
        while epoch >= period:
            epoch, period = epoch - period, period * T_mult
        return epoch / period

    return cosine(optimizer, progress, eta_min)


@rewrite("torch.optim.lr_scheduler.ReduceLROnPlateau")
def reduce_lr_on_plateau(
    optimizer: Any, mode: str = "min", factor: float = 0.1, patience: int = 10, **options: Any
) -> Any:
    return jt.lr_scheduler.ReduceLROnPlateau(optimizer, mode, factor, patience, **options)
