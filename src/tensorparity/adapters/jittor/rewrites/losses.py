"""Losses. They compute in float64, since Jittor adds in sequence and its formulas overflow."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .normalisation import pairwise_distance
from .options import refuse, with_older_keywords
from .stable import absolute, at_least, check_range, log1p_exp, log_normalised, replaced


def reduced(losses: Any, reduction: str, like: Any, weight: Any = None) -> Any:
    losses = losses if weight is None else losses * weight
    if reduction == "mean":
        losses = losses.sum() / losses.numel() if losses.numel() else losses.sum() + math.nan
    elif reduction == "sum":
        losses = losses.sum()
    elif reduction != "none":
        raise ValueError(f"{reduction!r} is not a reduction")
    return losses.cast(like.dtype)


def classes_last(input: Any) -> Any:
    """float64 rows, with a column for each class."""
    moved = input.permute(0, *range(2, input.ndim), 1) if input.ndim > 2 else input
    return moved.float64().reshape(math.prod(moved.shape[:-1]), moved.shape[-1])


def class_loss(
    rows: Any, target: Any, weight: Any, ignore_index: int, reduction: str, smoothing: float
) -> Any:
    labels = target.reshape(target.numel())
    ignored = labels == ignore_index
    labels = replaced(labels, ignored, 0)
    check_range(labels, rows.shape[1])
    rows = rows if weight is None else rows * weight.broadcast(rows, [0])
    losses = -rows.reindex(labels.shape, ["i0", "@e0(i0)"], extras=[labels])
    if smoothing:
        losses = losses * (1 - smoothing) - rows.sum(1) * (smoothing / rows.shape[1])
    losses = replaced(losses, ignored, 0)
    if reduction != "mean":
        return reduced(losses.reshape(target.shape), reduction, rows)
    counts = jt.ones_like(losses) if weight is None else weight[labels].float64()
    return losses.sum() / replaced(counts, ignored, 0).sum()


@rewrite("torch.nn.functional.nll_loss")
@with_older_keywords
def nll_loss(
    input: Any, target: Any, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
) -> Any:
    return class_loss(classes_last(input), target, weight, ignore_index, reduction, 0).cast(input.dtype)


@rewrite("torch.nn.functional.cross_entropy")
@with_older_keywords
def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    rows = log_normalised(classes_last(input), 1)
    if not target.dtype.is_float():
        return class_loss(rows, target, weight, ignore_index, reduction, label_smoothing).cast(input.dtype)
    shares = classes_last(target) * (1 - label_smoothing) + label_smoothing / rows.shape[1]
    losses = -(rows * (shares if weight is None else shares * weight)).sum(1)
    return reduced(losses.reshape([input.shape[0], *list(input.shape)[2:]]), reduction, input)


@rewrite("torch.nn.functional.mse_loss")
@with_older_keywords
def mse_loss(input: Any, target: Any, *, reduction: str = "mean", weight: Any = None) -> Any:
    refuse(weight=weight)
    return reduced((input.float64() - target.float64()).sqr(), reduction, input)


@rewrite("torch.nn.functional.l1_loss")
@with_older_keywords
def l1_loss(input: Any, target: Any, *, reduction: str = "mean", weight: Any = None) -> Any:
    refuse(weight=weight)
    return reduced(absolute(input.float64() - target.float64()), reduction, input)


def huber(input: Any, target: Any, delta: float) -> Any:
    distance = absolute(input.float64() - target.float64())
    near = replaced(distance, distance >= delta, delta)
    return near * (distance - near / 2)


@rewrite("torch.nn.functional.huber_loss")
def huber_loss(
    input: Any, target: Any, reduction: str = "mean", delta: float = 1.0, weight: Any = None
) -> Any:
    refuse(weight=weight)
    return reduced(huber(input, target, delta), reduction, input)


@rewrite("torch.nn.functional.smooth_l1_loss")
@with_older_keywords
def smooth_l1_loss(input: Any, target: Any, *, reduction: str = "mean", beta: float = 1.0) -> Any:
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    return reduced(huber(input, target, beta) / beta, reduction, input)


@rewrite("torch.nn.functional.binary_cross_entropy")
@with_older_keywords
def binary_cross_entropy(input: Any, target: Any, weight: Any = None, *, reduction: str = "mean") -> Any:
    if input.numel() and ((input < 0) | (input > 1)).any().item():
        raise ValueError("the input must lie between 0 and 1")
    x, y = input.float64(), target.float64()
    fixed = x.detach()
    log_yes, log_no = (replaced(replaced(p, p <= 0, 1).log(), p <= 0, -100) for p in (fixed, -fixed + 1))
    slope = (fixed - y.detach()) / at_least(fixed * (-fixed + 1), 1e-12)  # PyTorch's floor
    losses = ((y - 1) * log_no - y * log_yes).stop_fuse() + (slope * (x - fixed).stop_fuse()).stop_fuse()
    return reduced(losses, reduction, input, weight)


@rewrite("torch.nn.functional.binary_cross_entropy_with_logits")
@with_older_keywords
def binary_cross_entropy_with_logits(
    input: Any, target: Any, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
) -> Any:
    x, y = input.float64(), target.float64()
    positive = y if pos_weight is None else y * pos_weight
    return reduced(positive * log1p_exp(-x) - (y - 1) * log1p_exp(x), reduction, input, weight)


@rewrite("torch.nn.functional.kl_div")
@with_older_keywords
def kl_div(input: Any, target: Any, *, reduction: str = "mean", log_target: bool = False) -> Any:
    x, y = input.float64(), target.float64()
    losses = y.exp() * (y - x) if log_target else y * (replaced(y, y == 0, 1).log() - x)
    if reduction == "batchmean":
        return reduced(losses.reshape(len(x), math.prod(x.shape[1:])).sum(1), "mean", input)
    return reduced(losses, reduction, input)


@rewrite("torch.nn.functional.margin_ranking_loss")
@with_older_keywords
def margin_ranking_loss(
    input1: Any, input2: Any, target: Any, margin: float = 0, *, reduction: str = "mean"
) -> Any:
    return reduced(at_least((input2.float64() - input1.float64()) * target + margin, 0), reduction, input1)


@rewrite("torch.nn.functional.soft_margin_loss")
@with_older_keywords
def soft_margin_loss(input: Any, target: Any, *, reduction: str = "mean") -> Any:
    return reduced(log1p_exp(-input.float64() * target.float64()), reduction, input)


@rewrite("torch.nn.functional.triplet_margin_loss")
@with_older_keywords
def triplet_margin_loss(
    anchor: Any,
    positive: Any,
    negative: Any,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    *,
    reduction: str = "mean",
) -> Any:
    near, far = (pairwise_distance(anchor.float64(), other, p, eps) for other in (positive, negative))
    if swap:  # the smaller distance; a tie shares the gradient
        other = pairwise_distance(positive.float64(), negative, p, eps)
        far = jt.ternary(far == other, (far + other) / 2, far.minimum(other))
    return reduced(at_least((near - far).stop_fuse() + margin, 0), reduction, anchor)
