"""Special functions."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .promotion import in_double

RENAMES = {"torch.special.expit": paddle.sigmoid, "torch.special.erf": paddle.erf}


@rewrite("torch.asinh", "torch.Tensor.asinh")
def asinh(input: Any) -> Any:
    return in_double(paddle.asinh, input)


@rewrite("torch.acosh", "torch.Tensor.acosh")
def acosh(input: Any) -> Any:
    return in_double(paddle.acosh, input)


@rewrite("torch.digamma", "torch.Tensor.digamma")
def digamma(input: Any) -> Any:
    return in_double(paddle.digamma, input)


@rewrite("torch.logit", "torch.Tensor.logit")
def logit(input: Any, eps: Any = None) -> Any:
    return in_double(paddle.logit, input, eps)


@rewrite("torch.erfinv", "torch.Tensor.erfinv")
def erfinv(input: Any) -> Any:
    # Paddle's erfinv starts from 1 + x, which loses a small x, and gives inf outside -1 to 1.
    result = paddle.where(
        input.abs() < 1e-4, input * (math.sqrt(math.pi) / 2), in_double(paddle.erfinv, input)
    )
    return paddle.where(input.abs() > 1, paddle.full_like(result, math.nan), result)
