"""Losses with a margin."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.functional.normalisation import pairwise_distance
from tensorparity.compat.functional.reduction import chosen, reduced


def _require_one_rank(function: str, *tensors: Tensor) -> None:
    if len({len(tensor._shape) for tensor in tensors}) > 1:
        shapes = [list(tensor._shape) for tensor in tensors]
        raise RuntimeError(f"{function} needs tensors with equally many dimensions, not {shapes}")


@api("nn.functional.margin_ranking_loss")
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    _require_one_rank("margin_ranking_loss", input1, input2, target)
    return reduced(
        ((input2 - input1) * target + margin).clamp_min(0), chosen(size_average, reduce, reduction)
    )


@api("nn.functional.hinge_embedding_loss")
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    losses = torch.where(target != 1, (margin - input).clamp_min(0), 0) + torch.where(target != -1, input, 0)
    return reduced(losses, chosen(size_average, reduce, reduction))


@api("nn.functional.soft_margin_loss")
def soft_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    losses = -torch.nn.functional.logsigmoid(input * target.to(input._dtype).expand_as(input))
    return reduced(losses, chosen(size_average, reduce, reduction))


@api("nn.functional.multilabel_soft_margin_loss")
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    logsigmoid = torch.nn.functional.logsigmoid
    losses = (target - 1) * logsigmoid(-input) - target * logsigmoid(input)
    losses = losses if weight is None else losses * weight
    return reduced(losses.mean(-1), chosen(size_average, reduce, reduction))


@api("nn.functional.cosine_embedding_loss")
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    rank = len(target._shape)
    if rank > 1 or not len(input1._shape) == len(input2._shape) == rank + 1:
        raise RuntimeError(
            "cosine_embedding_loss needs two matrices and a vector, or two vectors and a number"
        )
    first, second = (x.square().sum(-1) + 1e-12 for x in (input1, input2))
    cosine = (input1 * input2).sum(-1) / (first * second).sqrt()
    losses = torch.where(target == 1, 1 - cosine, 0) + torch.where(
        target == -1, (cosine - margin).clamp_min(0), 0
    )
    return reduced(losses, chosen(size_average, reduce, reduction))


@api("nn.functional.triplet_margin_with_distance_loss")
def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Any] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    if margin <= 0:
        raise ValueError(f"the margin must be greater than 0, not {margin}")
    _require_one_rank("a triplet loss", anchor, positive, negative)
    distance = pairwise_distance if distance_function is None else distance_function
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = torch.minimum(far, distance(positive, negative))
    return reduced((near - far + margin).clamp_min(0), reduction)


@api("nn.functional.triplet_margin_loss")
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    return triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=lambda x1, x2: pairwise_distance(x1, x2, p, eps),
        margin=margin,
        swap=swap,
        reduction=chosen(size_average, reduce, reduction),
    )
