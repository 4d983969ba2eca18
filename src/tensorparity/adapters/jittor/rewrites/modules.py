"""Module, with PyTorch's distinction between parameters, buffers and modes."""

from __future__ import annotations

from collections import OrderedDict, namedtuple
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .autograd import mark, requires_grad_, set_grad

IncompatibleKeys = namedtuple("IncompatibleKeys", "missing_keys unexpected_keys")


@rewrite("torch.nn.Parameter")
def parameter(data: Any, requires_grad: bool = True) -> Any:
    return requires_grad_(data.detach(), requires_grad)


class Modes(jt.Module):  # type: ignore[misc]
    """Jittor's own `eval` also stops the parameters' gradients."""

    def train(self, mode: bool = True) -> Any:
        for module in self.modules():
            module.is_train = mode
        return self

    def eval(self) -> Any:
        return self.train(False)


@rewrite("torch.nn.Module")
class Module(Modes):
    _hooks: tuple[Callable[..., Any], ...] = ()

    def execute(self, *args: Any, **kwargs: Any) -> Any:
        for p in self.parameters():
            mark(p)
        output = self.forward(*args, **kwargs)
        for hook in self._hooks:
            replacement = hook(self, args, output)
            output = output if replacement is None else replacement
        return output

    def register_forward_hook(self, hook: Callable[..., Any]) -> Any:
        def remove() -> None:
            self._hooks = tuple(other for other in self._hooks if other is not hook)

        self._hooks += (hook,)
        return SimpleNamespace(remove=remove)

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        super().register_buffer(name, tensor.detach().stop_grad(), persistent)

    def _variables(self) -> list[tuple[str, Any]]:
        members = [
            (f"{prefix}.{k}".lstrip("."), v) for prefix, m in self.named_modules() for k, v in vars(m).items()
        ]
        return [(name, member) for name, member in members if isinstance(member, jt.Var)]

    def named_buffers(self) -> list[tuple[str, Any]]:
        return [(k, v) for k, v in self._variables() if hasattr(v, "persistent") or "running_" in k]

    def named_parameters(self) -> list[tuple[str, Any]]:
        buffers = dict(self.named_buffers())
        return [(k, v) for k, v in super().state_dict().items() if k not in buffers]

    def parameters(self) -> list[Any]:
        return [p for _, p in self.named_parameters()]

    def state_dict(self) -> dict[str, Any]:
        tied = {k: v for k, v in self._variables() if getattr(v, "persistent", True)}
        return dict(super().state_dict()) | tied

    def load_state_dict(self, state_dict: dict[str, Any], strict: bool = True) -> Any:
        own = self.state_dict()
        keys = IncompatibleKeys(
            [k for k in own if k not in state_dict], [k for k in state_dict if k not in own]
        )
        misshapen = [k for k in own if k in state_dict and list(own[k].shape) != list(state_dict[k].shape)]
        if misshapen or (strict and any(keys)):
            raise RuntimeError(f"cannot load the state: {keys}, wrong shapes {misshapen}")
        super().load_state_dict({k: v for k, v in state_dict.items() if k in own})
        return keys

    def requires_grad_(self, requires_grad: bool = True) -> Any:
        for p in self.parameters():
            p.requires_grad = requires_grad
        return self

    def zero_grad(self) -> None:
        for p in self.parameters():
            set_grad(p, None)

    def apply(self, fn: Callable[[Any], Any]) -> Any:
        for child in self.children():
            Module.apply(child, fn)
        fn(self)
        return self


@rewrite("torch.nn.Sequential")
class Sequential(Modes, jt.nn.Sequential):  # type: ignore[misc]
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Sequential(OrderedDict(list(self.items())[index]))
        return super().__getitem__(index)
