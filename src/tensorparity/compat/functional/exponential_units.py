"""Activations that are made of exp(x) - 1 or log(1 + exp(x)). The frameworks' own lose small results."""

from __future__ import annotations

import math

from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.functional.activations import computed, kernel
from tensorparity.compat.ops.promoting import unary

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _unit(x: Tensor, alpha: float, width: float = 1.0) -> Tensor:
    return unary(kernel.elu, x, float(alpha), float(width))


@api("nn.functional.elu")
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    return computed("elu", lambda x: _unit(x, alpha), input, inplace)


@api("nn.functional.elu_")
def elu_(input: Tensor, alpha: float = 1.0) -> Tensor:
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


@api("nn.functional.mish")
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    def formula(x: Tensor) -> Tensor:
        # tanh(log(1 + p)) is a quotient of polynomials in p, and past 20 it is 1.
        power = x.clamp(max=20).exp()
        top = power * (power + 2)
        return x * (top / (top + 2))

    return computed("mish", formula, input, inplace)
