"""Schedulers that follow a cosine or a cycle."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.registry import export
from tensorparity.compat.optim.optimizer import Optimizer
from tensorparity.compat.optim.scheduler import LRScheduler, per_group, saved_function

PerGroup = float | list[float]


def _height(done: float) -> float:
    """Half a cosine, from 1 down to 0."""
    return (1 + math.cos(math.pi * done)) / 2


@export("optim.lr_scheduler.CosineAnnealingLR")
class CosineAnnealingLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def _get_closed_form_lr(self) -> list[float]:
        height = _height(self.last_epoch / self.T_max)
        return [self.eta_min + (rate - self.eta_min) * height for rate in self.base_lrs]

    def get_lr(self) -> list[float]:
        if self._is_initial:
            return self._rates()
        if self._step_count == 1 and self.last_epoch > 0:
            return self._get_closed_form_lr()
        before, now = (_height(epoch / self.T_max) for epoch in (self.last_epoch - 1, self.last_epoch))
        if (self.last_epoch - 1) % (
            2 * self.T_max
        ) == self.T_max:  # up from the bottom, where no ratio exists
            pairs = zip(self._rates(), self.base_lrs, strict=True)
            return [rate + (first - self.eta_min) * now for rate, first in pairs]
        return [self.eta_min + (rate - self.eta_min) * now / before for rate in self._rates()]


@export("optim.lr_scheduler.CosineAnnealingWarmRestarts")
class CosineAnnealingWarmRestarts(LRScheduler):
    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        if not all(isinstance(count, int) and count >= 1 for count in (T_0, T_mult)):
            raise ValueError(f"T_0 and T_mult must be positive integers, unlike {T_0} and {T_mult}")
        self.T_0, self.T_i, self.T_mult, self.eta_min = T_0, T_0, T_mult, eta_min
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [
            self.eta_min + (rate - self.eta_min) * _height(self.T_cur / self.T_i) for rate in self.base_lrs
        ]

    def step(self, epoch: float | None = None) -> None:
        if epoch is None:
            epoch, self.T_cur = self.last_epoch + 1, self.T_cur + 1
            if self.T_cur >= self.T_i:
                self.T_cur, self.T_i = self.T_cur % self.T_i, self.T_i * self.T_mult
        elif epoch < 0:
            raise ValueError(f"the epoch cannot be {epoch}")
        else:
            self.T_cur, self.T_i = epoch % self.T_0 if self.T_mult == 1 else epoch, self.T_0
            while self.T_cur >= self.T_i:
                self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        self.last_epoch = math.floor(epoch)
        self._set(self.get_lr())


class _WithMomentum(LRScheduler):
    """The momentum, or Adam's first beta, falls as the rate rises."""

    def _follow(self, optimizer: Optimizer, cycle_momentum: bool) -> None:
        self._attach(optimizer)
        self.cycle_momentum, self.use_beta1 = cycle_momentum, "betas" in optimizer.defaults
        if cycle_momentum and not (self.use_beta1 or "momentum" in optimizer.defaults):
            raise ValueError("cycle_momentum needs an optimizer with a momentum or betas")

    def _set_momentums(self, values: list[float]) -> None:
        for group, value in zip(self.optimizer.param_groups, values, strict=True):
            group.update({"betas": (value, *group["betas"][1:])} if self.use_beta1 else {"momentum": value})


@export("optim.lr_scheduler.CyclicLR")
class CyclicLR(_WithMomentum):
    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: PerGroup,
        max_lr: PerGroup,
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.8,
        max_momentum: PerGroup = 0.9,
        last_epoch: int = -1,
    ) -> None:
        if scale_fn is None and mode not in ("triangular", "triangular2", "exp_range"):
            raise ValueError(f"there is no mode {mode!r}")
        self._follow(optimizer, cycle_momentum)
        lowest = per_group(base_lr, optimizer, "base_lr")
        if last_epoch == -1:
            self._set(lowest)
        self.max_lrs = per_group(max_lr, optimizer, "max_lr")
        self.total_size = float(step_size_up + (step_size_up if step_size_down is None else step_size_down))
        self.step_ratio = step_size_up / self.total_size
        self.mode, self.gamma, self._scale_fn_custom = mode, gamma, scale_fn
        self.scale_mode = scale_mode if scale_fn else "iterations" if mode == "exp_range" else "cycle"
        self.base_momentums = per_group(base_momentum, optimizer, "base_momentum")
        self.max_momentums = per_group(max_momentum, optimizer, "max_momentum")
        super().__init__(optimizer, last_epoch)
        self.base_lrs = lowest

    def scale_fn(self, x: float) -> float:
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        return (
            self.gamma**x if self.mode == "exp_range" else 2 ** (1 - x) if self.mode == "triangular2" else 1
        )

    def get_lr(self) -> list[float]:
        cycles, done = divmod(self.last_epoch / self.total_size, 1)
        height = done / self.step_ratio if done <= self.step_ratio else (1 - done) / (1 - self.step_ratio)
        height *= self.scale_fn(cycles + 1 if self.scale_mode == "cycle" else self.last_epoch)
        if self.cycle_momentum:
            ends = zip(self.base_momentums, self.max_momentums, strict=True)
            self._set_momentums([high - (high - low) * height for low, high in ends])
        return [low + (high - low) * height for low, high in zip(self.base_lrs, self.max_lrs, strict=True)]

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"_scale_fn_custom": saved_function(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict | {"_scale_fn_custom": self._scale_fn_custom})
        if state_dict["_scale_fn_custom"] is not None:
            vars(self._scale_fn_custom).update(state_dict["_scale_fn_custom"])


@export("optim.lr_scheduler.OneCycleLR")
class OneCycleLR(_WithMomentum):
    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: PerGroup,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.85,
        max_momentum: PerGroup = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 10000.0,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        self._follow(optimizer, cycle_momentum)
        self.total_steps = (epochs or 0) * (steps_per_epoch or 0) if total_steps is None else total_steps
        if self.total_steps <= 0:
            raise ValueError("give a positive total_steps, or epochs and steps_per_epoch")
        if not 0 <= pct_start <= 1 or anneal_strategy not in ("cos", "linear"):
            raise ValueError("pct_start must lie between 0 and 1, and anneal_strategy be 'cos' or 'linear'")
        self._anneal_func_type = anneal_strategy
        top = pct_start * self.total_steps - 1
        points = [(0.0, "initial_lr", "max_momentum"), (top, "max_lr", "base_momentum")]
        points += [(2 * top, "initial_lr", "max_momentum")] * three_phase
        points += [(self.total_steps - 1, "min_lr", "max_momentum")]
        self._schedule_phases: list[dict[str, Any]] = [
            dict(end_step=new[0], start_lr=old[1], end_lr=new[1], start_momentum=old[2], end_momentum=new[2])
            for old, new in itertools.pairwise(points)
        ]
        if last_epoch == -1:
            for group, peak in zip(
                optimizer.param_groups, per_group(max_lr, optimizer, "max_lr"), strict=True
            ):
                group.update(
                    initial_lr=peak / div_factor, max_lr=peak, min_lr=peak / div_factor / final_div_factor
                )
            given = dict(max_momentum=max_momentum, base_momentum=base_momentum) if cycle_momentum else {}
            for name, values in given.items():
                for group, value in zip(
                    optimizer.param_groups, per_group(values, optimizer, name), strict=True
                ):
                    group[name] = value
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(f"step {self.last_epoch} is past total_steps, {self.total_steps}")
        start, (phase, *later) = 0.0, self._schedule_phases
        while later and self.last_epoch > phase["end_step"]:
            start, (phase, *later) = phase["end_step"], later
        done = (self.last_epoch - start) / (phase["end_step"] - start)
        left = _height(done) if self._anneal_func_type == "cos" else 1 - done

        def annealed(name: str) -> list[float]:
            ends = [
                (group[phase[f"start_{name}"]], group[phase[f"end_{name}"]])
                for group in self.optimizer.param_groups
            ]
            return [last + (first - last) * left for first, last in ends]

        if self.cycle_momentum:
            self._set_momentums(annealed("momentum"))
        return annealed("lr")
