"""`nn.utils.weight_norm` and `spectral_norm`, which compute a weight anew before each forward pass."""

from __future__ import annotations

from typing import Any, TypeVar

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Tensor, recording
from tensorparity.compat.nn.declaring import F
from tensorparity.compat.nn.module import Module

Layer = TypeVar("Layer", bound=Module)


@api("_weight_norm")
def with_length(v: Tensor, g: Tensor, dim: int = 0) -> Tensor:
    return v * (g / torch.norm_except_dim(v, 2, dim))


def output_axis(module: Module, dim: int | None) -> int:
    return int(isinstance(module, torch.nn.modules.conv._ConvTransposeNd)) if dim is None else dim


def as_matrix(weight: Tensor, dim: int) -> Tensor:
    return (weight.movedim(dim, 0) if dim else weight).reshape(weight._shape[dim], -1)


def random_directions(matrix: Tensor, eps: float) -> list[Tensor]:
    return [F.normalize(torch.randn(size, dtype=matrix._dtype), dim=0, eps=eps) for size in matrix._shape]


def turn(direction: Tensor, matrix: Tensor, other: Tensor, eps: float) -> None:
    """Half a step of the power iteration, in place."""
    with recording(False):
        direction.copy_(F.normalize(matrix.mv(other), dim=0, eps=eps))


def largest_singular_value(matrix: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return u.dot(matrix.mv(v))


class _WeightHook:
    name: str

    def compute_weight(self, module: Module) -> Tensor:
        raise NotImplementedError

    def __call__(self, module: Module, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module))


def _keys_of(module: Module, kind: type, name: str) -> list[int]:
    return [
        key
        for key, hook in module._forward_pre_hooks.items()
        if isinstance(hook, kind) and vars(hook)["name"] == name
    ]


def _attach(module: Module, hook: _WeightHook) -> Parameter:
    """Takes the weight from the module."""
    if _keys_of(module, type(hook), hook.name):
        raise RuntimeError(f"{hook.name!r} already has a {type(hook).__name__}")
    weight = module._parameters[hook.name]
    if weight is None:
        raise ValueError(f"the parameter {hook.name!r} is None")
    delattr(module, hook.name)
    module.register_forward_pre_hook(hook)
    return weight


def _hook_of(module: Module, kind: type, name: str) -> Any:
    """Takes the hook from the module."""
    if not (keys := _keys_of(module, kind, name)):
        raise ValueError(f"{name!r} of this {module._get_name()} has no {kind.__name__}")
    return module._forward_pre_hooks.pop(keys[0])


def _settle(module: Module, name: str, weight: Tensor, *suffixes: str) -> None:
    for suffix in ("", *suffixes):
        delattr(module, name + suffix)
    module.register_parameter(name, Parameter(weight))


@export("nn.utils.weight_norm.WeightNorm")
class WeightNorm(_WeightHook):
    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, -1 if dim is None else dim

    def compute_weight(self, module: Module) -> Tensor:
        return with_length(getattr(module, f"{self.name}_v"), getattr(module, f"{self.name}_g"), self.dim)

    @staticmethod
    def apply(module: Module, name: str, dim: int | None) -> WeightNorm:
        weight = _attach(module, hook := WeightNorm(name, dim))
        module.register_parameter(f"{name}_g", Parameter(torch.norm_except_dim(weight.detach(), 2, hook.dim)))
        module.register_parameter(f"{name}_v", Parameter(weight))
        hook(module, ())
        return hook


@export("nn.utils.weight_norm.weight_norm", "nn.utils.weight_norm")
def weight_norm(module: Layer, name: str = "weight", dim: int | None = 0) -> Layer:
    WeightNorm.apply(module, name, dim)
    return module


@export("nn.utils.remove_weight_norm", "nn.utils.weight_norm.remove_weight_norm")
def remove_weight_norm(module: Layer, name: str = "weight") -> Layer:
    _settle(module, name, _hook_of(module, WeightNorm, name).compute_weight(module), "_g", "_v")
    return module


@export("nn.utils.spectral_norm.SpectralNorm")
class SpectralNorm(_WeightHook):
    def __init__(
        self, name: str = "weight", n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12
    ) -> None:
        if n_power_iterations <= 0:
            raise ValueError(f"n_power_iterations must be positive, not {n_power_iterations}")
        self.name, self.n_power_iterations, self.dim, self.eps = name, n_power_iterations, dim, eps

    def compute_weight(self, module: Module, do_power_iteration: bool | None = None) -> Tensor:
        weight, u, v = (getattr(module, self.name + suffix) for suffix in ("_orig", "_u", "_v"))
        matrix = as_matrix(weight, self.dim)
        iterates = module.training if do_power_iteration is None else do_power_iteration
        for _ in range(self.n_power_iterations * iterates):
            turn(v, matrix.t(), u, self.eps)
            turn(u, matrix, v, self.eps)
        return weight / largest_singular_value(matrix, u, v)


@export("nn.utils.spectral_norm.spectral_norm", "nn.utils.spectral_norm")
def spectral_norm(
    module: Layer,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Layer:
    hook = SpectralNorm(name, n_power_iterations, output_axis(module, dim), eps)
    weight = _attach(module, hook)
    module.register_parameter(f"{name}_orig", weight)
    setattr(module, name, weight.detach())  # an alias, so that initialising it reaches the parameter
    for suffix, direction in zip("uv", random_directions(as_matrix(weight, hook.dim), eps), strict=True):
        module.register_buffer(f"{name}_{suffix}", direction)
    return module


@export("nn.utils.remove_spectral_norm", "nn.utils.spectral_norm.remove_spectral_norm")
def remove_spectral_norm(module: Layer, name: str = "weight") -> Layer:
    weight = _hook_of(module, SpectralNorm, name).compute_weight(module, do_power_iteration=False)
    _settle(module, name, weight, "_orig", "_u", "_v")
    return module
