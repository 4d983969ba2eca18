"""What the built-in optimizers share: each is a rule from one parameter's gradient to its new value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.operands import filled, number
from tensorparity.compat.core.tensor import Tensor, constant, recording, settle, write
from tensorparity.compat.optim.optimizer import Group, Optimizer, Params

State = dict[str, Any]
_COUNTERS = ("step", "mu_product")  # numbers here, so that no step reads a tensor; tensors when saved
_NEVER_NEGATIVE = ("lr", "eps", "weight_decay", "momentum", "alpha", "rho", "lr_decay", "momentum_decay")


class Stepping(Optimizer):
    def __init__(self, params: Params, **defaults: Any) -> None:
        refuse(f"optim.{type(self).__name__}", differentiable=defaults["differentiable"])
        for name in _NEVER_NEGATIVE:
            if not number(defaults.get(name, 0)).real >= 0:
                raise ValueError(f"{name} cannot be {defaults[name]}")
        if not all(0 <= beta < 1 for beta in defaults.get("betas", ())):
            raise ValueError(f"betas must lie in [0, 1), unlike {defaults['betas']}")
        super().__init__(params, defaults)

    def moved(self, value: Tensor, gradient: Tensor, state: State, group: Group) -> Tensor:
        raise NotImplementedError

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with recording(True):
            loss = None if closure is None else closure()
        with recording(False):
            for group in self.param_groups:
                settings = group | {"lr": float(group["lr"])}
                for p in group["params"]:
                    if p._grad is not None:
                        self._move(p, -p._grad if group["maximize"] else p._grad, settings)
        return loss

    def _move(self, p: Tensor, gradient: Tensor, group: Group) -> None:
        if p._dtype.is_complex:
            raise not_supported("an optimizer's step on a complex parameter", "hold view_as_real of it")
        state = self.state[p]
        write(p, self.moved(constant(p), constant(gradient), state, group))
        settle()  # the old value and state go before the next parameter's new ones come
        if not state:
            del self.state[p]

    def state_dict(self) -> dict[str, Any]:
        saved = super().state_dict()
        saved["state"] = {
            key: {n: filled((), v, dtypes.float32) if n in _COUNTERS else v for n, v in own.items()}
            for key, own in saved["state"].items()
        }
        return saved

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:  # an older PyTorch saved fewer options
            group.update(self.defaults | group)
        for own in self.state.values():
            own.update({name: number(own[name]) for name in _COUNTERS if name in own})


def count_step(state: State) -> int:
    state["step"] = int(state.get("step", 0)) + 1
    return state["step"]


def kept(state: State, name: str, like: Tensor, start: float = 0) -> Tensor:
    if state.get(name) is None:
        state[name] = filled(like._shape, start, like._dtype)
    return state[name]


def average(state: State, name: str, value: Tensor, decay: float) -> Tensor:
    """Moves a running mean towards `value`."""
    mean = kept(state, name, value)
    return write(mean, mean * decay + value * (1 - decay))


def with_decay(gradient: Tensor, value: Tensor, group: Group) -> Tensor:
    return gradient + value * group["weight_decay"] if group["weight_decay"] else gradient
