"""`nn.utils.parametrizations`: weight norm and spectral norm."""

from __future__ import annotations

import functools
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axis
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn import weight_hooks
from tensorparity.compat.nn.declaring import F
from tensorparity.compat.nn.module import Module
from tensorparity.compat.nn.parametrize import register_parametrization
from tensorparity.compat.nn.state import State

_FIRST_ITERATIONS = 15


class _WeightNorm(Module):
    def __init__(self, dim: int | None = 0) -> None:
        super().__init__()
        self.dim = -1 if dim is None else dim

    def forward(self, weight_g: Tensor, weight_v: Tensor) -> Tensor:
        return weight_hooks.with_length(weight_v, weight_g, self.dim)

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return torch.norm_except_dim(weight, 2, self.dim), weight


def _rename_keys_of_the_hook(name: str, state_dict: State, prefix: str, *others: Any) -> None:
    for at, suffix in enumerate("gv"):
        if (old := f"{prefix}{name}_{suffix}") in state_dict:
            state_dict[f"{prefix}parametrizations.{name}.original{at}"] = state_dict.pop(old)


@export("nn.utils.parametrizations.weight_norm")
def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    register_parametrization(module, name, _WeightNorm(dim), unsafe=True)
    module._register_load_state_dict_pre_hook(functools.partial(_rename_keys_of_the_hook, name))
    return module


class _SpectralNorm(Module):
    def __init__(self, weight: Tensor, n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12) -> None:
        super().__init__()
        if n_power_iterations <= 0:
            raise ValueError(f"n_power_iterations must be positive, not {n_power_iterations}")
        self.n_power_iterations, self.dim, self.eps = n_power_iterations, axis(dim, weight.dim()), eps
        if weight.dim() > 1:
            matrix = weight_hooks.as_matrix(weight, self.dim)
            for name, direction in zip(
                ("_u", "_v"), weight_hooks.random_directions(matrix, eps), strict=True
            ):
                self.register_buffer(name, direction)
            self._power_method(matrix, _FIRST_ITERATIONS)

    def _power_method(self, matrix: Tensor, count: int) -> None:
        for _ in range(count):
            weight_hooks.turn(self._u, matrix, self._v, self.eps)
            weight_hooks.turn(self._v, matrix.t(), self._u, self.eps)

    def forward(self, weight: Tensor) -> Tensor:
        if weight.dim() == 1:
            return F.normalize(weight, dim=0, eps=self.eps)
        matrix = weight_hooks.as_matrix(weight, self.dim)
        self._power_method(matrix, self.n_power_iterations * self.training)
        return weight / weight_hooks.largest_singular_value(matrix, self._u, self._v)

    def right_inverse(self, value: Tensor) -> Tensor:
        return value


@export("nn.utils.parametrizations.spectral_norm")
def spectral_norm(
    module: Module,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Module:
    if not isinstance(weight := getattr(module, name, None), Tensor):
        raise ValueError(f"{module._get_name()} has no parameter or buffer {name!r}")
    norm = _SpectralNorm(weight, n_power_iterations, weight_hooks.output_axis(module, dim), eps)
    return register_parametrization(module, name, norm)
