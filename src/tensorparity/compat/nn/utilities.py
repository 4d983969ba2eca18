"""The small functions of `nn.utils`."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.module import Module


def _names(home: str, name: str) -> tuple[str, str]:
    return f"nn.utils.{name}", f"nn.utils.{home}.{name}"


@export(*_names("convert_parameters", "parameters_to_vector"))
def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    return torch.cat([parameter.reshape(-1) for parameter in parameters])


@export(*_names("convert_parameters", "vector_to_parameters"))
def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    if not isinstance(vec, Tensor):
        raise TypeError(f"expected a tensor, not {type(vec).__name__}")
    start = 0
    for parameter in parameters:
        parameter.data = vec[start : (start := start + parameter.numel())].view(parameter._shape)


@export(*_names("init", "skip_init"))
def skip_init(module_cls: type[Module], *args: Any, **kwargs: Any) -> Module:
    """It only saves time: the values that it leaves open may as well be the usual ones."""
    return module_cls(*args, **kwargs)


@export(*_names("fusion", "fuse_conv_bn_weights"))
def fuse_conv_bn_weights(
    conv_w: Tensor,
    conv_b: Tensor | None,
    bn_rm: Tensor,
    bn_rv: Tensor,
    bn_eps: float,
    bn_w: Tensor | None,
    bn_b: Tensor | None,
    transpose: bool = False,
) -> tuple[Parameter, Parameter]:
    scale = (bn_rv + bn_eps).rsqrt() * (1 if bn_w is None else bn_w)
    weight = conv_w * scale.reshape(-1, *[1] * (conv_w.dim() - 1 - transpose))
    bias = ((0 if conv_b is None else conv_b) - bn_rm) * scale + (0 if bn_b is None else bn_b)
    return Parameter(weight, conv_w.requires_grad), Parameter(
        bias, conv_b is not None and conv_b.requires_grad
    )


@export(*_names("fusion", "fuse_conv_bn_eval"))
def fuse_conv_bn_eval(conv: Module, bn: Module, transpose: bool = False) -> Module:
    if conv.training or bn.training:
        raise AssertionError("layers can be fused only in eval mode")
    fused = copy.deepcopy(conv)
    norm = bn.running_mean, bn.running_var, bn.eps, bn.weight, bn.bias
    fused.weight, fused.bias = fuse_conv_bn_weights(conv.weight, conv.bias, *norm, transpose)
    return fused
