"""Normalisation layers that take their statistics in float64, and subtract the mean before they square."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .modules import Modes


def moments(x: Any, dims: list[int]) -> tuple[Any, Any]:
    count = math.prod(x.shape[dim] for dim in dims)
    mean = x.sum(dims, keepdims=True) / count
    return mean, (x - mean).sqr().sum(dims, keepdims=True) / count


def standardised(x: Any, dims: list[int], eps: float) -> Any:
    wide = x.float64()
    mean, variance = moments(wide, dims)
    return ((wide - mean) / (variance + eps).sqrt()).cast(x.dtype)


def by_channel(value: Any, x: Any) -> Any:
    return value.reshape([1, -1] + [1] * (x.ndim - 2)) if isinstance(value, jt.Var) else value


@rewrite("torch.nn.BatchNorm1d", "torch.nn.BatchNorm2d")
class BatchNorm(Modes, jt.nn.BatchNorm):  # type: ignore[misc]
    def __init__(
        self, num_features: int, eps: float = 1e-5, momentum: float = 0.1, affine: bool = True
    ) -> None:
        jt.nn.BatchNorm.__init__(self, num_features, eps, momentum, affine)
        self.register_buffer("num_batches_tracked", jt.zeros(1, "int64"))

    def execute(self, input: Any) -> Any:
        wide = input.float64()
        if self.is_train:
            count = input.numel() // self.num_features
            if count < 2:
                raise ValueError("training needs more than one value in each channel")
            mean, variance = moments(wide, [0, *range(2, input.ndim)])
            for running, new in (
                (self.running_mean, mean),
                (self.running_var, variance * (count / (count - 1))),
            ):
                share = self.momentum * new.reshape(-1).cast(running.dtype)
                running.update((1 - self.momentum) * running + share)
            self.num_batches_tracked.update(self.num_batches_tracked + 1)
        else:
            mean, variance = by_channel(self.running_mean, input), by_channel(self.running_var, input)
        output = ((wide - mean) / (variance + self.eps).sqrt()).cast(input.dtype)
        return output * by_channel(self.weight, input) + by_channel(self.bias, input)


@rewrite("torch.nn.LayerNorm")
class LayerNorm(jt.nn.LayerNorm):  # type: ignore[misc]
    def execute(self, input: Any) -> Any:
        dims = list(range(input.ndim - len(self.normalized_shape), input.ndim))
        return standardised(input, dims, self.eps) * self.weight + self.bias


@rewrite("torch.nn.GroupNorm")
class GroupNorm(jt.nn.GroupNorm):  # type: ignore[misc]
    def execute(self, input: Any) -> Any:
        output = standardised(input.reshape(input.shape[0], self.num_groups, -1), [2], self.eps)
        return output.reshape(input.shape) * by_channel(self.weight, input) + by_channel(self.bias, input)


@rewrite("torch.nn.InstanceNorm2d")
class InstanceNorm2d(GroupNorm):
    def __init__(
        self, num_features: int, eps: float = 1e-5, momentum: float = 0.1, affine: bool = False
    ) -> None:
        super().__init__(num_features, num_features, eps, affine)


@rewrite("torch.nn.RMSNorm")
class RMSNorm(jt.Module):  # type: ignore[misc]
    def __init__(self, normalized_shape: Any, eps: float | None = None) -> None:
        self.weight, self.eps = jt.ones(normalized_shape), 2.0**-23 if eps is None else eps

    def execute(self, x: Any) -> Any:
        wide, dims = x.float64(), list(range(x.ndim - self.weight.ndim, x.ndim))
        return (wide / (wide.sqr().mean(dims, keepdims=True) + self.eps).sqrt()).cast(x.dtype) * self.weight
