"""`nn.init`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import from_array
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor, recording

Function = TypeVar("Function", bound=Callable[..., Any])

_LINEAR = "linear conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d sigmoid".split()
_GAINS = dict.fromkeys(_LINEAR, 1) | {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}
_WITHOUT_OLD_NAME = ("zeros_", "ones_", "trunc_normal_")


def initialiser(function: Function) -> Function:
    name = function.__name__
    old = [] if name in _WITHOUT_OLD_NAME else [f"nn.init.{name[:-1]}"]
    return export_value(function, f"nn.init.{name}", *old)


def new_parameter(*shape: int, device: Any, dtype: Any) -> Parameter:
    """For a layer's `reset_parameters` to fill."""
    return Parameter(torch.empty(shape, device=device, dtype=dtype))


def reset_by_fan_in(weight: Tensor, bias: Tensor | None) -> None:
    """How linear and convolution layers start."""
    fan_in, _ = _calculate_fan_in_and_fan_out(weight)
    bound = fan_in**-0.5 if fan_in else 0.0
    for tensor in (weight, bias):
        if tensor is not None:
            uniform_(tensor, -bound, bound)


@export("nn.init.calculate_gain")
def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    if nonlinearity in _GAINS:
        return _GAINS[nonlinearity]
    if nonlinearity != "leaky_relu":
        raise ValueError(f"no gain is known for the nonlinearity {nonlinearity!r}")
    if isinstance(param, bool) or not isinstance(param, int | float | None):
        raise ValueError(f"the negative slope must be a number, not {param!r}")
    return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))


@export("nn.init._calculate_fan_in_and_fan_out")
def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    if len(tensor._shape) < 2:
        raise ValueError("a tensor of fewer than 2 dimensions has no fan in or fan out")
    outputs, inputs, *window = tensor._shape
    return inputs * math.prod(window), outputs * math.prod(window)


@export("nn.init._calculate_correct_fan")
def _calculate_correct_fan(tensor: Tensor, mode: str) -> int:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"the mode must be 'fan_in' or 'fan_out', not {mode!r}")
    return _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]


@export("nn.init._no_grad_uniform_")
@initialiser
def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Tensor:
    with recording(False):
        return tensor.uniform_(a, b, generator=generator)


@export("nn.init._no_grad_normal_")
@initialiser
def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Tensor:
    with recording(False):
        return tensor.normal_(mean, std, generator=generator)


@export("nn.init._no_grad_trunc_normal_")
@initialiser
def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Any = None,
) -> Tensor:
    low, high = (math.erf((end - mean) / std / math.sqrt(2)) for end in (a, b))
    with recording(False):
        if (low, high) == (-1, 1):  # the usual std=0.02 puts the ends 100 deviations away
            return tensor.normal_(mean, std, generator=generator).clamp_(a, b)
        shares = torch.rand(tensor._shape, generator=generator, dtype=dtypes.float64, device=tensor.device)
        shares = (shares * (high - low) + low).clamp(-1 + 2**-53, 1 - 2**-53)
        return tensor.copy_((shares.erfinv() * (std * math.sqrt(2)) + mean).clamp(a, b))


@export("nn.init._no_grad_fill_")
@initialiser
def constant_(tensor: Tensor, val: float) -> Tensor:
    with recording(False):
        return tensor.fill_(val)


@initialiser
def ones_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 1.0)


@export("nn.init._no_grad_zero_")
@initialiser
def zeros_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 0.0)


def _require_rank(tensor: Tensor, name: str, *ranks: int) -> None:
    if len(tensor._shape) not in ranks:
        raise ValueError(f"{name} takes a tensor of rank {' or '.join(map(str, ranks))}, not {tensor.dim()}")


def _copy(tensor: Tensor, value: Tensor) -> Tensor:
    with recording(False):
        return tensor.copy_(value)


@initialiser
def eye_(tensor: Tensor) -> Tensor:
    _require_rank(tensor, "eye_", 2)
    return _copy(tensor, torch.eye(*tensor._shape, dtype=tensor._dtype))


@initialiser
def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    _require_rank(tensor, "dirac_", 3, 4, 5)
    outputs, inputs, *window = tensor._shape
    if outputs % groups:
        raise ValueError(f"{outputs} output channels do not divide into {groups} groups")
    pattern = np.zeros(tensor._shape)
    pattern[(..., *(size // 2 for size in window))] = np.tile(np.eye(outputs // groups, inputs), (groups, 1))
    return _copy(tensor, from_array(pattern, tensor._dtype))


def _xavier_std(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_calculate_fan_in_and_fan_out(tensor)))


@initialiser
def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    bound = math.sqrt(3) * _xavier_std(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


@initialiser
def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    return normal_(tensor, 0.0, _xavier_std(tensor, gain), generator)


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    return calculate_gain(nonlinearity, a) / math.sqrt(_calculate_correct_fan(tensor, mode) or 1)


@initialiser
def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    bound = math.sqrt(3) * _kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


@initialiser
def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    return normal_(tensor, 0.0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


@initialiser
def orthogonal_(tensor: Tensor, gain: float = 1, generator: Any = None) -> Tensor:
    if len(tensor._shape) < 2:
        raise ValueError("orthogonal_ takes a tensor of 2 or more dimensions")
    if 0 in tensor._shape:
        return tensor
    rows, columns = tensor._shape[0], math.prod(tensor._shape[1:])
    dtype = dtypes.promote_types(tensor._dtype, dtypes.float32)
    q, r = torch.linalg.qr(
        torch.randn(max(rows, columns), min(rows, columns), generator=generator, dtype=dtype)
    )
    q = q * (r.diagonal().sign() * gain)  # without these signs, not all rotations are equally likely
    return _copy(tensor, (q.t() if rows < columns else q).reshape(tensor._shape))


@initialiser
def sparse_(tensor: Tensor, sparsity: float, std: float = 0.01, generator: Any = None) -> Tensor:
    _require_rank(tensor, "sparse_", 2)
    places = torch.rand(tensor._shape, generator=generator).argsort(0)
    with recording(False):
        dropped = places < math.ceil(sparsity * tensor._shape[0])
        return normal_(tensor, 0.0, std, generator).masked_fill_(dropped, 0)
