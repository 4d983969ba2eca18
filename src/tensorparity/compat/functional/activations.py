"""Rectifiers, shrinks and gates."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axis, number, update
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.promoting import Formula, floats_only, in_double, promoted, tensor_only, unary

kernel = kernels("activations")


def given(input: Tensor, result: Tensor, inplace: bool) -> Tensor:
    return update(input, result) if inplace else result


def computed(name: str, formula: Formula, input: Tensor, inplace: bool = False) -> Tensor:
    return given(input, promoted(formula, floats_only(name, input)), inplace)


@api("nn.functional.relu")
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    if tensor_only(input)._dtype.kind not in (dtypes.INTEGER, dtypes.FLOATING):
        raise RuntimeError(f"relu takes no tensor of {input._dtype}")
    return given(input, unary(kernel.relu, input, floats=False), inplace)


@api("relu", method=True)
def plain_relu(input: Tensor) -> Tensor:
    return relu(input)


@api("relu_", "nn.functional.relu_", method=True)
def relu_(input: Tensor) -> Tensor:
    return relu(input, inplace=True)


@api("nn.functional.leaky_relu")
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    result = unary(kernel.leaky_relu, floats_only("leaky_relu", input), float(negative_slope))
    return given(input, result, inplace)


@api("nn.functional.leaky_relu_")
def leaky_relu_(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    return leaky_relu(input, negative_slope, inplace=True)


@api("prelu", "nn.functional.prelu", method=True)
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    channels = input._shape[1] if len(input._shape) > 1 else 1
    if len(weight._shape) > 1 or weight.numel() not in (1, channels):
        raise RuntimeError(f"prelu takes 1 or {channels} weights, not the shape {list(weight._shape)}")
    if input._dtype is not weight._dtype:
        raise RuntimeError(f"prelu takes a weight of {input._dtype}, not of {weight._dtype}")
    slope = weight.reshape((weight.numel(),) + (1,) * (len(input._shape) - 2) if input._shape else ())
    return floats_only("prelu", input).where(input > 0, input * slope)


@api("rrelu")
def plain_rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, generator: Any = None
) -> Tensor:
    if lower > upper:
        raise RuntimeError(f"the lower bound {lower} is above the upper bound {upper}")
    if not training:
        return leaky_relu(input, (lower + upper) / 2)
    slopes = torch.empty_like(floats_only("rrelu", input)).uniform_(lower, upper, generator=generator)
    return input.where(input > 0, input * slopes)


@api("nn.functional.rrelu")
def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Tensor:
    return given(input, plain_rrelu(input, lower, upper, training), inplace)


@api("rrelu_", "nn.functional.rrelu_")
def rrelu_(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, generator: Any = None
) -> Tensor:
    return update(input, plain_rrelu(input, lower, upper, training, generator))


@api("nn.functional.hardtanh")
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    if min_val > max_val:
        raise ValueError(f"min_val, {min_val}, is above max_val, {max_val}")
    if not tensor_only(input)._dtype.is_floating_point:
        return given(input, input.clamp(int(min_val), int(max_val)), inplace)
    return given(input, unary(kernel.hardtanh, input, float(min_val), float(max_val)), inplace)


@api("nn.functional.hardtanh_")
def hardtanh_(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    return hardtanh(input, min_val, max_val, inplace=True)


@api("nn.functional.relu6")
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    return hardtanh(input, 0.0, 6.0, inplace)


@api("nn.functional.hardsigmoid")
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    return computed("hardsigmoid", lambda x: relu6(x + 3) / 6, input, inplace)


@api("nn.functional.hardswish")
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    return given(input, unary(kernel.hardswish, floats_only("hardswish", input)), inplace)


@api("threshold", out=True)
def plain_threshold(input: Tensor, threshold: float, value: float) -> Tensor:
    return tensor_only(input).masked_fill(input <= number(threshold), number(value))


@api("nn.functional.threshold")
def thresholded(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    return given(input, plain_threshold(input, threshold, value), inplace)


@api("threshold_", "nn.functional.threshold_")
def threshold_(input: Tensor, threshold: float, value: float) -> Tensor:
    return thresholded(input, threshold, value, inplace=True)


@api("hardshrink", "nn.functional.hardshrink", method=True, out=True)
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    return input.masked_fill(floats_only("hardshrink", input).abs() <= lambd, 0)


@api("nn.functional.softshrink")
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    if lambd < 0:
        raise RuntimeError(f"lambd cannot be negative, but is {lambd}")
    return computed(
        "softshrink", lambda x: (x - lambd).where(x > 0, x + lambd).masked_fill(x.abs() <= lambd, 0), input
    )


@api("nn.functional.gelu")
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f"approximate must be 'none' or 'tanh', not {approximate!r}")
    return unary(kernel.gelu if approximate == "none" else kernel.gelu_by_tanh, floats_only("gelu", input))


@api("nn.functional.silu")
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    return given(input, unary(kernel.silu, floats_only("silu", input)), inplace)


@api("nn.functional.glu")
def glu(input: Tensor, dim: int = -1) -> Tensor:
    if not tensor_only(input)._shape or input._shape[axis(dim, len(input._shape))] % 2:
        raise RuntimeError(
            f"glu halves dimension {dim}, which must be even in the shape {list(input._shape)}"
        )
    half = input._shape[dim] // 2
    return computed(
        "glu", lambda x: x.narrow(dim, 0, half) * unary(kernel.gate, x.narrow(dim, half, half)), input
    )


@api("nn.functional.sigmoid")
def sigmoid(input: Tensor) -> Tensor:
    return input.sigmoid()


@api("nn.functional.tanh")
def tanh(input: Tensor) -> Tensor:
    return input.tanh()


@api("nn.functional.tanhshrink")
def tanhshrink(input: Tensor) -> Tensor:
    return input - input.tanh()


@api("nn.functional.softsign")
def softsign(input: Tensor) -> Tensor:
    return in_double(lambda x: x / (x.abs() + 1), input)
