"""Activations that are made of exp(x) - 1 or log(1 + exp(x)). The frameworks' own lose small results."""

from __future__ import annotations

import math

from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.functional.activations import computed, kernel
from tensorparity.compat.ops.promoting import unary, with_rules

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _unit(x: Tensor, alpha: float, width: float = 1.0) -> Tensor:
    return unary(kernel.elu, x, float(alpha), float(width))


@api("nn.functional.elu")
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    return computed("elu", lambda x: _unit(x, alpha), input, inplace)


@api("nn.functional.elu_")
def elu_(input: Tensor, alpha: float = 1.0, scale: float = 1, input_scale: float = 1) -> Tensor:
    refuse("nn.functional.elu_", scale=scale != 1, input_scale=input_scale != 1)
    return elu(input, alpha, inplace=True)


@api("nn.functional.selu")
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    return computed("selu", lambda x: _unit(x, _SELU_ALPHA) * _SELU_SCALE, input, inplace)


@api("selu")
def plain_selu(input: Tensor) -> Tensor:
    return selu(input)


@api("selu_", "nn.functional.selu_")
def selu_(input: Tensor) -> Tensor:
    return selu(input, inplace=True)


@api("nn.functional.celu")
def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    if alpha == 0:
        raise RuntimeError("the alpha of celu cannot be 0")
    return computed("celu", lambda x: _unit(x, alpha, width=alpha), input, inplace)


@api("celu")
def plain_celu(input: Tensor, alpha: float = 1.0) -> Tensor:
    return celu(input, alpha)


@api("celu_", "nn.functional.celu_")
def celu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    return celu(input, alpha, inplace=True)


@api("nn.functional.softplus")
def softplus(input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    def formula(x: Tensor) -> Tensor:
        if beta == 1 and threshold >= 0:
            return unary(kernel.softplus, x, float(threshold))
        scaled = x * beta
        return x.where(scaled > threshold, unary(kernel.softplus, scaled, math.inf) / beta)

    return computed("softplus", formula, input)


@api("nn.functional.logsigmoid")
def logsigmoid(input: Tensor) -> Tensor:
    return computed("logsigmoid", lambda x: -softplus(-x, threshold=math.inf), input)


def _mish_gate(x: Tensor) -> tuple[Tensor, Tensor]:
    """tanh(log(1 + p)) is 1 - 2 / total, for p = exp(x). Gives p and that total. Past 20 the gate is 1."""
    power = x.clamp(max=20).exp()
    return power, power * (power + 2) + 2


def _mish(x: Tensor) -> Tensor:
    held = x.clamp(-60, 20)  # below that, exp(x) would lose its digits before x multiplies it
    power, total = _mish_gate(held)
    return x * (power * (power + 2) / total) * (x - held).clamp(max=0).exp()


def _mish_rule(gradient: Tensor, x: Tensor) -> Tensor:
    power, total = _mish_gate(x)
    return gradient * (power / total) * (power + 2 + x.clamp(-800, 20) * 4 * (power + 1) / total)


@api("nn.functional.mish")
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    return computed("mish", with_rules(_mish, _mish_rule), input, inplace)
