"""Functions of one tensor."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .promotion import promoted, strictly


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
        return round_to_even(input * 10.0**decimals) / 10.0**decimals
    if not input.dtype.is_float():
        return input.clone()
    return jt.ternary(input - input.floor() == 0.5, (input * 0.5).round() * 2, input.round())
