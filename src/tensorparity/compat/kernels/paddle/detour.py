"""A second derivative for the many kernels of Paddle's that have only a first."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

Rule = Callable[[Any], list[Any]]


class Detour:
    """Goes around one native kernel: its inputs `enter`, and its result must `leave`.

    A backward pass that creates a graph takes the inputs' gradients from `rule`, which computes them from the
    result's with ordinary operations. Any other pass takes the kernel's own.
    """

    def __init__(self, rule: Rule | None = None) -> None:
        self.rule, self.incoming, self.is_used = rule, None, False

    def enter(self, *inputs: Any, values: list[Any] | None = None) -> Any:
        """The kernel sees `values` in place of the inputs."""
        self.is_used = base.is_recording() and not all(x.stop_gradient for x in inputs)
        held = list(inputs) if values is None else values
        if not self.is_used:
            return held
        entered = _Entrance.apply({"detour": self, "values": held}, *inputs)
        return [entered] if base.is_native(entered) else entered

    def leave(self, output: Any, value: Any = None) -> Any:
        """The caller sees `value` in place of the result."""
        value = output if value is None else value
        return _Exit.apply({"detour": self, "value": value}, output) if self.is_used else value


class _Entrance(paddle.autograd.PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, held: dict[str, Any], *inputs: Any) -> Any:
        ctx.detour, ctx.tracked = held["detour"], [not x.stop_gradient for x in inputs]
        return tuple(base.layer_output(value) for value in held.pop("values"))

    @staticmethod
    def backward(ctx: Any, *found: Any) -> Any:
        detour = ctx.detour
        incoming, detour.incoming = detour.incoming, None
        if incoming is not None and detour.rule is not None:
            with paddle.set_grad_enabled(True):
                found = detour.rule(incoming)
        else:  # the rule holds activations; without it, a later second derivative raises
            detour.rule = None
        return tuple(value if tracked else None for value, tracked in zip(found, ctx.tracked, strict=True))


class _Exit(paddle.autograd.PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, held: dict[str, Any], output: Any) -> Any:
        ctx.detour = held["detour"]
        return base.layer_output(held.pop("value"))

    @staticmethod
    def backward(ctx: Any, incoming: Any) -> Any:
        if base.is_creating_graph():
            ctx.detour.incoming = incoming
        return incoming
