"""Schedulers that scale the rate. Most change the present one, so that they can be chained."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from tensorparity.compat.core.registry import export
from tensorparity.compat.optim.optimizer import Optimizer
from tensorparity.compat.optim.scheduler import LRScheduler, per_group, saved_function


class _Scaling(LRScheduler):
    def _share(self, epoch: int) -> float:
        """Of the first rate."""
        raise NotImplementedError

    def _change(self) -> float:
        """From the last epoch to this one."""
        if self.last_epoch == 0:
            return self._share(0)
        before = self._share(self.last_epoch - 1)
        return self._share(self.last_epoch) / before if before and not self._is_initial else 1

    def get_lr(self) -> list[float]:
        return [rate * self._change() for rate in self._rates()]

    def _get_closed_form_lr(self) -> list[float]:
        return [rate * self._share(self.last_epoch) for rate in self.base_lrs]


@export("optim.lr_scheduler.StepLR")
class StepLR(_Scaling):
    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)

    def _change(self) -> float:
        return self.gamma if self.last_epoch and self.last_epoch % self.step_size == 0 else 1


@export("optim.lr_scheduler.MultiStepLR")
class MultiStepLR(_Scaling):
    def __init__(
        self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        return self.gamma ** sum(count for at, count in self.milestones.items() if at <= epoch)

    def _change(self) -> float:
        return self.gamma ** self.milestones[self.last_epoch]


@export("optim.lr_scheduler.ExponentialLR")
class ExponentialLR(_Scaling):
    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        return self.gamma**epoch

    def _change(self) -> float:
        return 1 if self._is_initial else self.gamma


@export("optim.lr_scheduler.ConstantLR")
class ConstantLR(_Scaling):
    def __init__(
        self, optimizer: Optimizer, factor: float = 1 / 3, total_iters: int = 5, last_epoch: int = -1
    ) -> None:
        if not 0 <= factor <= 1:
            raise ValueError(f"factor must lie between 0 and 1, unlike {factor}")
        self.factor, self.total_iters = factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1

    def _change(self) -> float:
        if self.last_epoch == 0:
            return self.factor
        return 1 / self.factor if self.last_epoch == self.total_iters else 1


@export("optim.lr_scheduler.LinearLR")
class LinearLR(_Scaling):
    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError("start_factor must lie in (0, 1], and end_factor in [0, 1]")
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        done = min(epoch, self.total_iters) / (self.total_iters or 1)
        return self.start_factor + (self.end_factor - self.start_factor) * done


@export("optim.lr_scheduler.PolynomialLR")
class PolynomialLR(_Scaling):
    def __init__(
        self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1
    ) -> None:
        self.total_iters, self.power = total_iters, power
        super().__init__(optimizer, last_epoch)

    def _share(self, epoch: int) -> float:
        return (1 - min(epoch, self.total_iters) / self.total_iters) ** self.power


@export("optim.lr_scheduler.LambdaLR")
class LambdaLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas = per_group(lr_lambda, optimizer, "lr_lambda")
        super().__init__(optimizer, last_epoch)

    def _times_lambdas(self, rates: list[float]) -> list[float]:
        return [rate * share(self.last_epoch) for rate, share in zip(rates, self.lr_lambdas, strict=True)]

    def get_lr(self) -> list[float]:
        return self._times_lambdas(self.base_lrs)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"lr_lambdas": list(map(saved_function, self.lr_lambdas))}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict | {"lr_lambdas": self.lr_lambdas})
        for function, saved in zip(self.lr_lambdas, state_dict["lr_lambdas"], strict=True):
            if saved is not None:
                vars(function).update(saved)


@export("optim.lr_scheduler.MultiplicativeLR")
class MultiplicativeLR(LambdaLR):
    def get_lr(self) -> list[float]:
        return self._rates() if self._is_initial else self._times_lambdas(self._rates())
