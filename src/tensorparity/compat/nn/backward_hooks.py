"""A module's backward hooks. Its inputs and outputs pass through functions that change only gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.function import Function
from tensorparity.compat.core.tensor import Tensor, base

Values = tuple[Any, ...]
_ONE_OPERATION = set("ReLU ReLU6 LeakyReLU ELU GELU SiLU Sigmoid Tanh Hardtanh Softplus MaxPool2d".split())


class _Through(Function):
    @staticmethod
    def forward(ctx: Any, rule: Callable[[Values], Values], *tensors: Tensor) -> Values:
        ctx.rule = rule
        ctx.set_materialize_grads(False)
        return tensors

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> Values:
        return None, *ctx.rule(gradients)


class _Undefined:
    """To a hook that is not full, PyTorch gives the gradients of whichever operation ran last."""

    def __getitem__(self, index: Any) -> Any:
        raise _no_grad_input()


def _no_grad_input() -> Exception:
    return not_supported(
        "grad_input in this module's register_backward_hook", "use register_full_backward_hook"
    )


def _tracked(values: Values) -> list[int]:
    found = [at for at, value in enumerate(values) if isinstance(value, Tensor) and value.requires_grad]
    return found if base.is_recording() else []


def _spread(items: Values, places: list[int], others: Values) -> Values:
    given = dict(zip(places, items, strict=True))
    return tuple(given.get(at, other) for at, other in enumerate(others))


def _watched(values: Values, rule: Callable[[Values], Values]) -> Values:
    """`rule` gets and gives one gradient for each value, with None for those that have none."""
    places, nothing = _tracked(values), (None,) * len(values)
    if not places:
        return values

    def for_tracked(gradients: Values) -> Values:
        changed = rule(_spread(gradients, places, nothing))
        return tuple(changed[at] for at in places)

    return _spread(_Through.apply(for_tracked, *(values[at] for at in places)), places, values)


def _replaced(gradients: Values, changed: Values | None) -> Values:
    if changed is not None and len(changed) != len(gradients):
        raise RuntimeError(f"a backward hook gave {len(changed)} gradients for {len(gradients)}")
    return gradients if changed is None else tuple(changed)


class BackwardWatch:
    """One call of a module. It keeps no tensor of that call, since the framework's graph keeps it."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self.hooks = list(module._backward_hooks.values())
        self.pre_hooks = list(module._backward_pre_hooks.values())
        self.sees_inputs = module._is_full_backward_hook or (
            type(module).__name__ in _ONE_OPERATION and type(module).__module__.startswith(__package__)
        )
        self.grad_output: Values | None = None
        self.input_count, self.waits_for_inputs = 0, False
        self.overwritten: Tensor | None = None

    def entering(self, args: Values) -> Values:
        self.input_count = len(args)
        self.waits_for_inputs = bool(self.sees_inputs and _tracked(args))
        if not self.waits_for_inputs:
            return args
        if getattr(self.module, "inplace", False):
            self.overwritten = args[0]
        return _watched(args, self._at_inputs)

    def leaving(self, result: Any) -> Any:
        if isinstance(result, tuple):
            return getattr(type(result), "_make", tuple)(_watched(result, self._at_outputs))
        (result,) = _watched((result,), self._at_outputs)
        target, self.overwritten = self.overwritten, None
        return result if target is None else target.copy_(result)

    def _at_outputs(self, gradients: Values) -> Values:
        for hook in self.pre_hooks:
            gradients = _replaced(gradients, hook(self.module, gradients))
        if self.waits_for_inputs:
            self.grad_output = gradients
            return gradients
        for hook in self.hooks:
            given = (None,) * self.input_count if self.sees_inputs else _Undefined()
            changed = hook(self.module, given, gradients)
            if changed is not None and changed is not given and any(g is not None for g in changed):
                if not self.sees_inputs:
                    raise _no_grad_input()
                raise RuntimeError("a backward hook gave a gradient, but no input of its module requires one")
        return gradients

    def _at_inputs(self, gradients: Values) -> Values:
        grad_output, self.grad_output = self.grad_output, None
        for hook in self.hooks if grad_output is not None else ():
            gradients = _replaced(gradients, hook(self.module, gradients, grad_output))
        return gradients
