"""torch.nn.init. Paddle's functions return None, and read a matrix as [in, out]."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import paddle

from tensorparity import rewrite


def returning(initialise: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(initialise)
    def call(tensor: Any, *args: Any, **kwargs: Any) -> Any:
        initialise(tensor, *args, **kwargs)
        return tensor

    return call


constant_ = returning(paddle.nn.init.constant_)
zeros_ = returning(paddle.nn.init.zeros_)
ones_ = returning(paddle.nn.init.ones_)
eye_ = returning(paddle.nn.init.eye_)
uniform_ = returning(paddle.nn.init.uniform_)
normal_ = returning(paddle.nn.init.normal_)
trunc_normal_ = returning(paddle.nn.init.trunc_normal_)
xavier_uniform_ = returning(paddle.nn.init.xavier_uniform_)
xavier_normal_ = returning(paddle.nn.init.xavier_normal_)
orthogonal_ = returning(paddle.nn.init.orthogonal_)

RENAMES = {
    "torch.nn.init.constant_": constant_,
    "torch.nn.init.zeros_": zeros_,
    "torch.nn.init.ones_": ones_,
    "torch.nn.init.eye_": eye_,
    "torch.nn.init.uniform_": uniform_,
    "torch.nn.init.normal_": normal_,
    "torch.nn.init.trunc_normal_": trunc_normal_,
    "torch.nn.init.xavier_uniform_": xavier_uniform_,
    "torch.nn.init.xavier_normal_": xavier_normal_,
    "torch.nn.init.orthogonal_": orthogonal_,
}


def kaiming_std(tensor: Any, a: float, mode: str, nonlinearity: str) -> Any:
    fan = tensor.shape[{"fan_in": 1, "fan_out": 0}[mode]] * math.prod(tensor.shape[2:])
    return paddle.nn.init.calculate_gain(nonlinearity, a) / math.sqrt(fan)


@rewrite("torch.nn.init.kaiming_uniform_")
def kaiming_uniform_(
    tensor: Any, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Any:
    bound = math.sqrt(3) * kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound)


@rewrite("torch.nn.init.kaiming_normal_")
def kaiming_normal_(tensor: Any, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> Any:
    return normal_(tensor, 0.0, kaiming_std(tensor, a, mode, nonlinearity))
