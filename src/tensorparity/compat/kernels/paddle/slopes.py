"""Gradients for functions of one tensor, where Paddle's is wrong or cannot be differentiated again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.compat.kernels.paddle import base

Function = Callable[[Any], Any]


class _WithRule(paddle.autograd.PyLayer):  # type: ignore[misc]
    """Unlike `base.custom` it does not copy the gradient, so the rule must give a new tensor."""

    @staticmethod
    def forward(ctx: Any, held: list[Any], x: Any) -> Any:
        result, ctx.rule = held
        held.clear()
        return base.leaf(result)

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        return base.rule_of(ctx)(gradient)


def is_recorded(x: Any) -> bool:
    return not x.stop_gradient and paddle.is_grad_enabled()


def with_rule(x: Any, result: Any, rule: Function) -> Any:
    return _WithRule.apply([result, rule], x) if is_recorded(x) else result


def with_slope(x: Any, function: Function, slope: Function) -> Any:
    """`slope` gives the derivative as a new tensor."""

    def rule(gradient: Any) -> Any:
        return slope(x) * gradient if paddle.is_grad_enabled() else slope(x).multiply_(gradient)

    return with_rule(x, function(x.detach()), rule)


def twice_differentiable(x: Any, function: Function, slope: Function) -> Any:
    """Paddle's own gradient kernel, unless the gradient is to have a graph."""
    if not is_recorded(x):
        return function(x)
    inner = base.leaf(x)
    result = function(inner)

    def rule(gradient: Any) -> Any:
        if paddle.is_grad_enabled():
            return slope(x) * gradient
        return paddle.grad(result, inner, gradient, retain_graph=True)[0]

    return with_rule(x, result, rule)


def of_result(overwritten: Any, rule: Callable[[Any, Any], Any]) -> Any:
    """For a result that was computed in the memory of a temporary. The rule takes the gradient and the result.

    The temporary keeps its place in the graph, so neither the input nor a cycle need be held.
    """

    def apply(gradient: Any) -> Any:
        return rule(gradient, of_result(overwritten, rule))

    return with_rule(overwritten, overwritten.detach(), apply)
