"""For functions of one tensor, where Paddle's kernel is wrong on some values or has no second derivative."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

Function = Callable[[Any], Any]


class _WithRule(paddle.autograd.PyLayer):  # type: ignore[misc]
    """Unlike `base.custom` it does not copy the gradient, so the rule must give a new tensor."""

    @staticmethod
    def forward(ctx: Any, held: dict[str, Any], x: Any) -> Any:
        ctx.rule = held.pop("rule")
        return base.layer_output(held.pop("result"))

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        return base.rule_of(ctx)(gradient)


def is_recorded(x: Any) -> bool:
    return not x.stop_gradient and paddle.is_grad_enabled()


def with_rule(x: Any, result: Any, rule: Function) -> Any:
    return _WithRule.apply({"result": result, "rule": rule}, x) if is_recorded(x) else result


def with_slope(x: Any, function: Function, slope: Function) -> Any:
    """`slope` gives the derivative as a new tensor."""

    def rule(gradient: Any) -> Any:
        return slope(x) * gradient if paddle.is_grad_enabled() else slope(x).multiply_(gradient)

    return with_rule(x, function(x.detach()), rule)


def of_result(x: Any, result: Any, rule: Callable[[Any, Any], Any]) -> Any:
    """The rule takes the gradient and the result. `x` may be a temporary whose memory holds the result."""
    if not is_recorded(x):
        return result

    def apply(gradient: Any) -> Any:
        return rule(gradient, of_result(x, result, rule))

    return with_rule(x, result, apply)


def lowest(x: Any, elsewhere: float) -> float:
    """Tells whether a native kernel is safe. Only on the CPU is it cheap, with no device to wait for."""
    return float(x.detach().min().item()) if x.place.is_cpu_place() and x.size else elsewhere


def highest(x: Any, elsewhere: float) -> float:
    return float(x.detach().max().item()) if x.place.is_cpu_place() and x.size else elsewhere
