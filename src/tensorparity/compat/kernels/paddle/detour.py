"""A second derivative for the many kernels of Paddle's that have only a first."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

Rule = Callable[..., list[Any]]


class Detour:
    """Goes around one native kernel: its inputs `enter`, and its result must `leave`.

    The kernel gets a graph of its own, since it raises in any pass that creates one. Such a pass takes the
    inputs' gradients from `rule`, which computes them from the result's with ordinary operations. With
    `builds_on_native`, the rule also gets the kernel's own. Any other pass takes only those.
    """

    def __init__(self, rule: Rule | None = None, builds_on_native: bool = False) -> None:
        self.rule, self.builds_on_native = rule, builds_on_native

    def enter(self, *inputs: Any, values: list[Any] | None = None) -> list[Any]:
        """The kernel sees `values` in place of the inputs."""
        self.inputs, self.inner = inputs, list(inputs) if values is None else values
        self.is_used = base.is_recording() and not all(x.stop_gradient for x in inputs)
        if self.is_used:  # some kernels give no input a gradient unless all get one
            self.inner = [base.leaf(value) for value in self.inner]
        return self.inner

    def leave(self, output: Any, value: Any = None) -> Any:
        """The caller sees `value` in place of the result."""
        value = output if value is None else value
        if not self.is_used:
            return value
        inner, rule, builds_on_native = self.inner, self.rule, self.builds_on_native

        def native(incoming: Any) -> list[Any]:
            return base.inner_gradients(output, incoming, inner)

        def gradients(found: list[Any]) -> list[Any]:
            if rule is None or not base.is_creating_graph():
                return native(*found)
            own = [native(*found)] if builds_on_native else []
            with paddle.set_grad_enabled(True):
                return rule(*found, *own)

        return base.attached(list(self.inputs), [value], gradients)[0]
