"""Losses over classes, which lie along axis 1."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call, constant
from tensorparity.compat.core.views import permuted
from tensorparity.compat.functional.arguments import (
    require_floating,
    require_indices,
    require_one_dtype,
    widened,
    with_shape,
    zeros_from,
)
from tensorparity.compat.functional.reduction import chosen, reduced

kernel = kernels("losses")


def _rows(scores: Tensor) -> tuple[Tensor, Shape]:
    """A matrix with a column for each class, and the shape that its rows stand for."""
    require_floating("a loss over classes", scores)
    rank = len(scores._shape)
    if rank == 0:
        raise ValueError("a loss over classes needs an input of 1 dimension or more")
    moved = permuted(scores, (0, *range(2, rank), 1)) if rank > 2 else scores
    shape = moved._shape[:-1]
    return widened(with_shape(moved, (math.prod(shape), moved._shape[-1]))), shape


def _class_weights(weight: Tensor | None, input: Tensor, rows: Tensor) -> Tensor | None:
    if weight is None:
        return None
    require_one_dtype("a loss with class weights", widened(input), widened(weight))
    if weight._shape != rows._shape[1:]:
        raise RuntimeError(f"there are {rows._shape[1]} classes, but weights of shape {list(weight._shape)}")
    return widened(constant(weight))


def _labels(target: Tensor, shape: Shape, classes: int, ignore_index: int | None) -> Tensor:
    if target._shape != shape and (shape or target._shape != (1,)):
        kind = ValueError if shape[:1] != target._shape[:1] else RuntimeError
        raise kind(f"the input needs a target of shape {list(shape)}, not {list(target._shape)}")
    if target._dtype not in (dtypes.int64, dtypes.uint8):
        raise RuntimeError(f"class labels must be int64, not {target._dtype}")
    require_indices("a target", target, classes, ignore_index)
    return with_shape(cast(target, dtypes.int64), (math.prod(shape),))


def _by_label(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    from_logits: bool,
    smoothing: float = 0.0,
) -> Tensor:
    rows, shape = _rows(input)
    weight = _class_weights(weight, input, rows)
    labels = _labels(target, shape, rows._shape[1], ignore_index)
    if 0 in rows._shape:
        return reduced(zeros_from(shape, input), reduction)
    if smoothing:
        rows, from_logits = rows.log_softmax(1), False
    ignored = labels == ignore_index
    labels = labels.masked_fill(ignored, 0)
    losses = call(kernel.cross_entropy, rows, labels) if from_logits else -call(kernel.picked, rows, labels)
    shares = None if weight is None else weight[labels]
    if shares is not None:
        losses = losses * shares
    if smoothing:
        losses = losses * (1 - smoothing) - (rows if weight is None else rows * weight).mean(1) * smoothing
    losses = losses.masked_fill(ignored, 0)
    if reduction != "mean":
        return cast(reduced(with_shape(losses, shape), reduction), input._dtype)
    total = cast(~ignored, losses._dtype) if shares is None else shares.masked_fill(ignored, 0)
    return cast(losses.sum() / total.sum(), input._dtype)


@api("nn.functional.nll_loss")
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    return _by_label(input, target, weight, ignore_index, chosen(size_average, reduce, reduction), False)


@api("nn.functional.cross_entropy")
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    reduction, smoothing = chosen(size_average, reduce, reduction), max(label_smoothing, 0.0)
    if smoothing > 1:
        raise RuntimeError(f"label_smoothing must lie between 0 and 1, not {label_smoothing}")
    if target._shape != input._shape:
        return _by_label(input, target, weight, ignore_index, reduction, True, smoothing)
    if ignore_index >= 0:
        raise RuntimeError("ignore_index cannot be used with probabilities as the target")
    (rows, shape), (shares, _) = _rows(input), _rows(target)
    if smoothing:
        shares = shares * (1 - smoothing) + smoothing / rows._shape[1]
    if (weight := _class_weights(weight, input, rows)) is not None:
        shares = shares * weight
    losses = with_shape(-(rows.log_softmax(1) * shares).sum(1), shape)
    return cast(reduced(losses, reduction), dtypes.promote_types(input._dtype, target._dtype))


def _samples(function: str, input: Tensor) -> tuple[Tensor, Shape]:
    if len(input._shape) not in (1, 2):
        raise RuntimeError(f"{function} needs a vector or a matrix, not the shape {list(input._shape)}")
    return _rows(input)


@api("nn.functional.multi_margin_loss")
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    if p not in (1, 2):
        raise ValueError(f"p must be 1 or 2, not {p}")
    rows, shape = _samples("multi_margin_loss", input)
    labels = _labels(target, shape, rows._shape[1], None).unsqueeze(1)
    hinges = (margin - rows.gather(1, labels) + rows).relu() ** p
    losses = hinges.masked_fill(labels == torch.arange(rows._shape[1]), 0).mean(1)
    if (weight := _class_weights(weight, input, rows)) is not None:
        losses = losses * weight[labels.squeeze(1)]
    losses = with_shape(losses, target._shape)
    return cast(reduced(losses, chosen(size_average, reduce, reduction)), input._dtype)


@api("nn.functional.multilabel_margin_loss")
def multilabel_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    rows, shape = _samples("multilabel_margin_loss", input)
    classes = rows._shape[1]
    labels: Any = with_shape(_labels(target, input._shape, classes, -1), rows._shape)
    listed = (labels < 0).cumsum(1) == 0  # the first -1 ends a sample's labels
    is_label = ((labels.unsqueeze(2) == torch.arange(classes)) & listed.unsqueeze(2)).any(1)
    hinges = (1 - rows.gather(1, labels.clamp_min(0)).unsqueeze(2) + rows.unsqueeze(1)).relu()
    losses = hinges.masked_fill(~listed.unsqueeze(2) | is_label.unsqueeze(1), 0).sum((1, 2)) / classes
    return cast(reduced(with_shape(losses, shape), chosen(size_average, reduce, reduction)), input._dtype)
