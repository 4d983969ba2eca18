"""`Optimizer`: groups of parameters, their state, and saving both."""

from __future__ import annotations

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tensorparity.compat.core.hooks import RemovableHandle
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor

Params = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
Group = dict[str, Any]


class _Required:
    def __repr__(self) -> str:
        return "<required parameter>"


required = export_value(_Required(), "optim.optimizer.required")
export_value(Params, "optim.optimizer.ParamsT")


@export("optim.Optimizer", "optim.optimizer.Optimizer", "optim.lr_scheduler.Optimizer")
class Optimizer:
    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("an optimizer takes an iterable of tensors or of dicts, not one tensor")
        self.defaults = defaults
        self.state: dict[Any, Any] = defaultdict(dict)
        self.param_groups: list[Group] = []
        given: list[Any] = list(params)
        if not given:
            raise ValueError("the optimizer got an empty list of parameters")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Group) -> None:
        given = param_group["params"]
        if isinstance(given, set):
            raise TypeError("parameters must come in a fixed order, and a set has none")
        members = [given] if isinstance(given, Tensor) else list(given)
        if members and all(isinstance(member, tuple) for member in members):
            param_group["param_names"], members = map(list, zip(*members, strict=True))
        taken = {id(p) for group in self.param_groups for p in group["params"]}
        for member in members:
            if not isinstance(member, Tensor):
                raise TypeError(f"an optimizer can optimize only tensors, not a {type(member).__name__}")
            if not member.is_leaf:
                raise ValueError("an optimizer cannot optimize a tensor that is not a leaf")
            if id(member) in taken:
                raise ValueError("a parameter appears in more than one group")
        param_group["params"] = members
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"a group of parameters lacks the required option {name}")
        self.param_groups.append(param_group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        raise NotImplementedError

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for p in group["params"]:
                if set_to_none:
                    p._grad = None
                elif p._grad is not None:
                    p._grad.detach_().zero_()

    def state_dict(self) -> dict[str, Any]:
        numbers: dict[int, int] = {}
        groups = [
            {key: value for key, value in group.items() if key != "params"}
            | {"params": [numbers.setdefault(id(p), len(numbers)) for p in group["params"]]}
            for group in self.param_groups
        ]
        state = {numbers[id(key)] if isinstance(key, Tensor) else key: own for key, own in self.state.items()}
        return {"state": state, "param_groups": groups}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = copy.deepcopy(state_dict["param_groups"])
        counts = [[len(group["params"]) for group in groups] for groups in (saved, self.param_groups)]
        if counts[0] != counts[1]:
            raise ValueError(f"the saved groups hold {counts[0]} parameters, and the optimizer's {counts[1]}")
        owners: dict[Any, Tensor] = {}
        for old, group in zip(saved, self.param_groups, strict=True):
            owners.update(zip(old["params"], group["params"], strict=True))
            old["params"] = group["params"]
        state: dict[Any, Any] = defaultdict(dict)
        for key, own in state_dict["state"].items():
            state[owners.get(key, key)] = _fitted(own, owners[key]) if key in owners else own
        self.__setstate__({"state": state, "param_groups": saved})

    def __getstate__(self) -> dict[str, Any]:
        return {"defaults": self.defaults, "state": self.state, "param_groups": self.param_groups}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def register_step_pre_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        return self._hook(0, hook)

    def register_step_post_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        return self._hook(1, hook)

    def _hook(self, when: int, hook: Callable[..., Any]) -> RemovableHandle:
        if "_step_hooks" not in vars(self):
            vars(self).update(_step_hooks=({}, {}), step=functools.partial(self._step_with_hooks, self.step))
        handle = RemovableHandle(vars(self)["_step_hooks"][when])
        handle.tables[0][handle.id] = hook
        return handle

    def _step_with_hooks(self, step: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        before, after = vars(self)["_step_hooks"]
        for hook in list(before.values()):
            (_, *rest), kwargs = hook(self, (self, *args), kwargs) or ((self, *args), kwargs)
            args = tuple(rest)
        result = step(*args, **kwargs)
        for hook in list(after.values()):
            hook(self, (self, *args), kwargs)
        return result

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for number, group in enumerate(self.param_groups):
            lines += [""] * bool(number) + [f"Parameter Group {number}"]
            lines += [f"    {key}: {group[key]}" for key in sorted(group) if key != "params"]
        return "\n".join([*lines, ")"])


def _fitted(value: Any, parameter: Tensor, key: str = "") -> Any:
    """A copy of saved state, with the dtype and device of its parameter."""
    if isinstance(value, Tensor):
        follows = key != "step" and parameter.dtype.is_floating_point
        return value.detach().to(parameter.device, parameter.dtype if follows else value.dtype).clone()
    if isinstance(value, dict):
        return {name: _fitted(item, parameter, name) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_fitted(item, parameter) for item in value)
    return value
