"""Functions of one tensor."""

from __future__ import annotations

import math
import operator
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .arithmetic import in_place, times
from .comparison import gt, isinf, lt
from .logic import where
from .promotion import promoted, strictly

RENAMES = {"torch.neg": jt.negative, "torch.Tensor.neg": jt.negative}


@rewrite("torch.exp")
def exp(input: Any) -> Any:
    return promoted(jt.exp, input, floating=True)


@rewrite("torch.log")
def log(input: Any) -> Any:
    return promoted(jt.log, input, floating=True)


@rewrite("torch.sqrt", "torch.Tensor.sqrt")
def sqrt(input: Any) -> Any:
    return strictly(jt.sqrt, input, floating=True)


@rewrite("torch.abs", "torch.Tensor.abs")
def absolute(input: Any) -> Any:
    return jt.ternary(input == 0, input.detach(), input).abs()  # the gradient at 0 is 0


@rewrite("torch.floor")
def floor(input: Any) -> Any:
    return input.floor() if input.dtype.is_float() else input.clone()


@rewrite("torch.round", "torch.Tensor.round")
def round_to_even(input: Any, *, decimals: int = 0) -> Any:
    if decimals:
        scaled = (input * 10.0**decimals).stop_fuse()
        return where(isinf(scaled), input.detach(), round_to_even(scaled) / 10.0**decimals)
    if not input.dtype.is_float():
        return input.clone()
    return jt.ternary(input - input.floor() == 0.5, (input * 0.5).round() * 2, input.round())


@rewrite("torch.ceil")
def ceil(input: Any) -> Any:
    return input.ceil() if input.dtype.is_float() else input.clone()


@rewrite("torch.trunc", "torch.Tensor.trunc")
def trunc(input: Any) -> Any:
    return jt.ternary(input < 0, ceil(input), floor(input))


@rewrite("torch.frac", "torch.Tensor.frac")
def frac(input: Any) -> Any:
    return input - trunc(input).detach()


@rewrite("torch.sign", "torch.Tensor.sign")
def sign(input: Any) -> Any:
    return (gt(input, 0).int32() - lt(input, 0).int32()).cast(input.dtype)


@rewrite("torch.clamp", "torch.Tensor.clamp", "torch.clip", "torch.Tensor.clip")
def clamp(input: Any, min: Any = None, max: Any = None) -> Any:
    for bound, is_past in ((min, lt), (max, gt)):
        if bound is not None:
            past = is_past(input, bound)
            input = where(past | jt.isnan(bound) if isinstance(bound, jt.Var) else past, bound, input)
    return input


@rewrite("torch.clamp_min", "torch.Tensor.clamp_min")
def clamp_min(input: Any, min: Any) -> Any:
    return clamp(input, min=min)


@rewrite("torch.clamp_max", "torch.Tensor.clamp_max")
def clamp_max(input: Any, max: Any) -> Any:
    return clamp(input, max=max)


@rewrite("torch.Tensor.clamp_")
def clamp_(input: Any, min: Any = None, max: Any = None) -> Any:
    return in_place(clamp, input, min, max)


@rewrite("torch.nan_to_num", "torch.Tensor.nan_to_num")
def nan_to_num(input: Any, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    largest = {"float16": 65504.0, "float32": 3.4028234663852886e38, "float64": 1.7976931348623157e308}[
        str(input.dtype)
    ]
    result = where(jt.isnan(input), nan, input)
    result = where(isinf(input) & gt(input, 0), largest if posinf is None else posinf, result)
    return where(isinf(input) & lt(input, 0), -largest if neginf is None else neginf, result)


@rewrite("torch.square", "torch.Tensor.square")
def square(input: Any) -> Any:
    return times(input, input)


@rewrite("torch.reciprocal", "torch.Tensor.reciprocal")
def reciprocal(input: Any) -> Any:
    return strictly(lambda x: 1 / x, input, floating=True)


@rewrite("torch.rsqrt", "torch.Tensor.rsqrt")
def rsqrt(input: Any) -> Any:
    return strictly(lambda x: jt.array(1, "float64") / x.float64().sqrt().stop_fuse(), input, floating=True)


@rewrite("torch.exp2", "torch.Tensor.exp2")
def exp2(input: Any) -> Any:
    return promoted(operator.pow, 2.0, input)


@rewrite("torch.expm1", "torch.Tensor.expm1")
def expm1(input: Any) -> Any:
    is_small = input.abs() < 1
    half = where(is_small, input, 0) / 2
    return where(is_small, 2 * half.sinh() * half.exp(), input.exp() - 1)


@rewrite("torch.log1p", "torch.Tensor.log1p")
def log1p(input: Any) -> Any:
    is_small = input.abs() < 0.5
    small = where(is_small, input, 0)
    return where(is_small, 2 * (small / (2 + small)).atanh(), (1 + input).log())


@rewrite("torch.log10", "torch.Tensor.log10")
def log10(input: Any) -> Any:
    return promoted(lambda x: x.log() * (1 / math.log(10)), input, floating=True)


@rewrite("torch.sigmoid", "torch.Tensor.sigmoid", "torch.special.expit")
def sigmoid(input: Any) -> Any:
    def logistic(x: Any) -> Any:
        small = jt.ternary(x < 0, x, -x).exp()
        return where(x < 0, small, 1) / (1 + small)

    return promoted(logistic, input, floating=True)


@rewrite("torch.tanh", "torch.Tensor.tanh")
def tanh(input: Any) -> Any:
    # Jittor's gradient divides by cosh(x) ** 2, which overflows. Past 20 it is below 1e-16.
    return promoted(lambda x: jt.ternary(x.abs() > 20, x.detach(), x).tanh(), input, floating=True)
