"""Losses that compare each element with its target."""

from __future__ import annotations

import math
import warnings
from typing import Any

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call, constant
from tensorparity.compat.functional.arguments import (
    require_floating,
    require_one_dtype,
    require_shares,
    widened,
    zeros_from,
)
from tensorparity.compat.functional.reduction import chosen, reduced

kernel = kernels("losses")


def _ended(losses: Any, reduction: str, input: Tensor, target: Tensor) -> Tensor:
    return cast(reduced(losses, reduction), result_type(input, target))


def _errors(input: Tensor, target: Tensor) -> Any:
    if input._shape != target._shape:
        shapes = f"The target's shape {list(target._shape)} is not the input's {list(input._shape)}"
        warnings.warn(f"{shapes}, and broadcasting them is likely to be a mistake.", stacklevel=4)
    return widened(input) - widened(target)


def _weighted(losses: Any, weight: Tensor | None, reduction: str, input: Tensor, target: Tensor) -> Tensor:
    """Its mean divides by the weights' sum."""
    if weight is None:
        return _ended(losses, reduction, input, target)
    if weight._shape != input._shape:
        raise ValueError("the weights must have the input's shape")
    if reduction == "mean":
        return _ended((losses * weight).sum() / weight.sum(), "none", input, target)
    return _ended(losses * weight, reduction, input, target)


@api("nn.functional.mse_loss")
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    errors = _errors(input, target)
    require_floating("mse_loss", errors)
    return _weighted(errors.square(), weight, chosen(size_average, reduce, reduction), input, target)


@api("nn.functional.l1_loss")
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    losses, reduction = _errors(input, target).abs(), chosen(size_average, reduce, reduction)
    if input._dtype.is_complex or target._dtype.is_complex:
        input = target = losses
    return _weighted(losses, weight, reduction, input, target)


def _huber(errors: Any, delta: float) -> Any:
    require_floating("a smooth L1 loss", errors)
    if 0 in errors._shape:
        return errors
    return call(kernel.huber, errors, delta, shape=errors._shape)


@api("nn.functional.smooth_l1_loss")
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    if beta < 0:
        raise RuntimeError(f"smooth_l1_loss's beta must not be negative, but is {beta}")
    errors = _errors(input, target)
    losses = errors.abs() if beta == 0 else _huber(errors, 1) if beta == 1 else _huber(errors, beta) / beta
    return _ended(losses, chosen(size_average, reduce, reduction), input, target)


@api("nn.functional.huber_loss")
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    if delta <= 0:
        raise RuntimeError(f"huber_loss's delta must be positive, not {delta}")
    if weight is not None and weight._shape != input._shape:
        raise ValueError("the weights must have the input's shape")
    losses = _huber(_errors(input, target), delta)
    return _ended(losses if weight is None else losses * weight, reduction, input, target)


def _require_one_shape(input: Tensor, target: Tensor, *weights: Tensor | None) -> None:
    if input._shape != target._shape:
        raise ValueError(f"the target's shape {list(target._shape)} must be the input's {list(input._shape)}")
    for weight in weights:
        if weight is not None and broadcast_shapes(input._shape, weight._shape) != input._shape:
            raise RuntimeError(f"weights of shape {list(weight._shape)} do not fit {list(input._shape)}")


@api("nn.functional.binary_cross_entropy")
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    _require_one_shape(input, target, weight)
    require_floating("binary_cross_entropy", input)
    require_one_dtype("binary_cross_entropy", input, target)
    x, y = widened(input), widened(target)
    if 0 in x._shape:
        return reduced(zeros_from(x._shape, input, target), chosen(size_average, reduce, reduction))
    require_shares("the input of binary_cross_entropy", x)
    require_shares("the target of binary_cross_entropy", y)

    def against(labels: Tensor) -> Any:
        return call(kernel.binary_cross_entropy, x, labels, shape=x._shape)

    if y.requires_grad:  # the loss is linear in the target
        losses = y * against(torch.ones_like(y)) + (1 - y) * against(torch.zeros_like(y))
    else:
        losses = against(y)
    losses = losses if weight is None else losses * weight
    return _ended(losses, chosen(size_average, reduce, reduction), input, input)


@api("nn.functional.binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    _require_one_shape(input, target, weight, pos_weight)
    require_floating("the target of binary_cross_entropy_with_logits", target)
    x, y = widened(input), widened(target)
    log_yes = torch.nn.functional.logsigmoid(x)
    losses = (1 - y) * x - (log_yes if pos_weight is None else log_yes * ((pos_weight - 1) * y + 1))
    losses = losses if weight is None else losses * weight
    return _ended(losses, chosen(size_average, reduce, reduction), target, target)


@api("nn.functional.kl_div")
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    require_floating("kl_div", input)
    require_floating("kl_div", target)
    x, y, reduction = widened(input), widened(target), chosen(size_average, reduce, reduction)
    losses = y.exp() * (y - x) if log_target else y * y.masked_fill(y == 0, 1).log() - y * x
    if reduction == "batchmean":
        return _ended(losses.sum() / (*input._shape, 1)[0], "none", input, target)
    return _ended(losses, reduction, input, target)


@api("nn.functional.poisson_nll_loss")
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    losses = input.exp() - target * input if log_input else input - target * (input + eps).log()
    if full:
        stirling = target * target.log() - target + 0.5 * (2 * math.pi * target).log()
        losses = losses + stirling.masked_fill(target <= 1, 0)
    return reduced(losses, chosen(size_average, reduce, reduction))


@api("nn.functional.gaussian_nll_loss")
def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Any, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    if not isinstance(var, Tensor):
        var = torch.full_like(input, var)
    if (var < 0).any():
        raise ValueError("var has a negative element")
    if var._shape != input._shape and var._shape == input._shape[:-1]:
        var = var.unsqueeze(-1)
    differing = [own for own, size in zip(var._shape, input._shape, strict=False) if own != size]
    if len(var._shape) != len(input._shape) or differing not in ([], [1]):
        raise ValueError(f"var of shape {list(var._shape)} does not fit an input of {list(input._shape)}")
    var = constant(var).clamp_min(eps) + (var - constant(var))  # the floor lets the gradient through
    losses = 0.5 * (var.log() + (input - target).square() / var)
    return reduced(losses + 0.5 * math.log(2 * math.pi) if full else losses, reduction)
