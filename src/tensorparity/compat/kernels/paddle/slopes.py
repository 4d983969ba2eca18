"""For functions of one tensor, where Paddle's kernel is wrong on some values or has no second derivative."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

Function = Callable[[Any], Any]


def is_recorded(x: Any) -> bool:
    return not x.stop_gradient and paddle.is_grad_enabled()


def with_rule(x: Any, result: Any, rule: Function) -> Any:
    """The rule must give a new tensor."""
    return base.attached([x], [result], lambda found: [rule(*found)])[0] if is_recorded(x) else result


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
