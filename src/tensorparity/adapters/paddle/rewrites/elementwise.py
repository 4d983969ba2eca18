"""Functions of one tensor."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .arithmetic import in_place
from .promotion import in_double, promoted


@rewrite("torch.exp", "torch.Tensor.exp")
def exp(input: Any) -> Any:
    # Paddle's exp stops falling at 3e-39, but the square of that is 0.
    return promoted(lambda x: paddle.exp(x / 2).square(), input, floating=True)


@rewrite("torch.log")
def log(input: Any) -> Any:
    return promoted(paddle.log, input, floating=True)


@rewrite("torch.sqrt", "torch.Tensor.sqrt")
def sqrt(input: Any) -> Any:
    return in_double(paddle.sqrt, input)


@rewrite("torch.abs")
def absolute(input: Any) -> Any:
    return promoted(paddle.abs, input)


@rewrite("torch.round")
def round_to_even(input: Any, *, decimals: int = 0) -> Any:
    return promoted(lambda x: paddle.round(x, decimals), input)


@rewrite("torch.clamp", "torch.Tensor.clamp", "torch.clip", "torch.Tensor.clip")
def clamp(input: Any, min: Any = None, max: Any = None) -> Any:
    if min is not None:
        input = promoted(lambda x, low: paddle.where((x >= low) | x.isnan(), x, like(low, x)), input, min)
    if max is not None:
        input = promoted(lambda x, high: paddle.where((x <= high) | x.isnan(), x, like(high, x)), input, max)
    return input


def like(value: Any, x: Any) -> Any:
    return value if isinstance(value, paddle.Tensor) else paddle.full([], value, x.dtype)


@rewrite("torch.clamp_min", "torch.Tensor.clamp_min")
def clamp_min(input: Any, min: Any) -> Any:
    return clamp(input, min=min)


@rewrite("torch.clamp_max", "torch.Tensor.clamp_max")
def clamp_max(input: Any, max: Any) -> Any:
    return clamp(input, max=max)


@rewrite("torch.Tensor.clamp_")
def clamp_(input: Any, min: Any = None, max: Any = None) -> Any:
    return in_place(clamp, input, min, max)


@rewrite("torch.exp2", "torch.Tensor.exp2")
def exp2(input: Any) -> Any:
    return promoted(lambda x: 2.0**x, input, floating=True)


@rewrite("torch.nan_to_num")
def nan_to_num(input: Any, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    limits = paddle.finfo(input.dtype)
    posinf, neginf = limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    return promoted(lambda x: paddle.nan_to_num(x, nan, posinf, neginf), input)


@rewrite("torch.rsqrt", "torch.Tensor.rsqrt")
def rsqrt(input: Any) -> Any:
    return in_double(paddle.rsqrt, input)


@rewrite("torch.sign", "torch.Tensor.sign")
def sign(input: Any) -> Any:
    return promoted(lambda x: paddle.where(x.isnan(), paddle.zeros_like(x), x.sign()), input)


@rewrite("torch.trunc")
def trunc(input: Any) -> Any:
    return promoted(paddle.trunc, input) if input.is_floating_point() else input.clone()
