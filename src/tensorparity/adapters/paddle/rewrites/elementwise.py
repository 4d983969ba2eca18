"""Functions of one tensor."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import promoted


@rewrite("torch.exp", "torch.Tensor.exp")
def exp(input: Any) -> Any:
    # Paddle's exp stops falling at 3e-39, but the square of that is 0.
    return promoted(lambda x: paddle.exp(x / 2).square(), input, floating=True)


@rewrite("torch.log")
def log(input: Any) -> Any:
    return promoted(paddle.log, input, floating=True)


@rewrite("torch.sqrt", "torch.Tensor.sqrt")
def sqrt(input: Any) -> Any:
    return promoted(lambda x: paddle.sqrt(x.astype("float64")).astype(x.dtype), input, floating=True)


@rewrite("torch.abs")
def absolute(input: Any) -> Any:
    return promoted(paddle.abs, input)


@rewrite("torch.round")
def round_to_even(input: Any, *, decimals: int = 0) -> Any:
    return promoted(lambda x: paddle.round(x, decimals), input)
