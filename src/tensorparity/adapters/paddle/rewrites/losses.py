"""Losses."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .common import widened
from .options import refuse, with_older_keywords
from .stable import at_least, in_float64, log1p_exp, log_normalised, replaced


def reduced(losses: Any, reduction: str) -> Any:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"{reduction!r} is not a reduction")
    return losses.mean() if reduction == "mean" else losses.sum() if reduction == "sum" else losses


def class_loss(
    scores: Any, target: Any, weight: Any, ignore_index: int, reduction: str, smoothing: float
) -> Any:
    classes, ignored = scores.shape[1], target.flatten() == ignore_index
    labels = replaced(target.flatten(), ignored, 0)
    if ((labels < 0) | (labels >= classes)).any():
        raise IndexError(f"a target is outside 0..{classes - 1}")
    weight = paddle.ones([classes], scores.dtype) if weight is None else weight
    rows = -scores.moveaxis(1, -1).reshape([len(labels), classes]) * weight
    losses = rows.flatten().gather(paddle.arange(len(labels)) * classes + labels)
    if smoothing:
        losses = losses * (1 - smoothing) + rows.mean(1) * smoothing
    losses = replaced(losses, ignored, 0)
    if reduction == "mean":
        return losses.sum() / replaced(weight.gather(labels), ignored, 0).sum()
    return reduced(losses.reshape(target.shape), reduction)


@rewrite("torch.nn.functional.nll_loss")
@with_older_keywords
@in_float64
def nll_loss(
    input: Any, target: Any, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
) -> Any:
    return class_loss(input, target, weight, ignore_index, reduction, 0)


@rewrite("torch.nn.functional.cross_entropy")
@with_older_keywords
@in_float64
def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    scores = log_normalised(input, 1)
    if not target.is_floating_point():
        return class_loss(scores, target, weight, ignore_index, reduction, label_smoothing)
    terms = (scores * (target * (1 - label_smoothing) + label_smoothing / input.shape[1])).moveaxis(1, -1)
    return reduced(-(terms if weight is None else terms * weight).sum(-1), reduction)


@rewrite("torch.nn.functional.huber_loss")
@widened
def huber_loss(
    input: Any, target: Any, reduction: str = "mean", delta: float = 1.0, weight: Any = None
) -> Any:
    refuse(weight=weight)
    return F.smooth_l1_loss(input, target, reduction, delta)


@rewrite("torch.nn.functional.smooth_l1_loss")
@with_older_keywords
@widened
def smooth_l1_loss(input: Any, target: Any, *, reduction: str = "mean", beta: float = 1.0) -> Any:
    if beta == 0:
        return F.l1_loss(input, target, reduction)
    return F.smooth_l1_loss(input, target, reduction, beta, is_huber=False)


@rewrite("torch.nn.functional.binary_cross_entropy_with_logits")
@with_older_keywords
@in_float64
def binary_cross_entropy_with_logits(
    input: Any, target: Any, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
) -> Any:
    positive = target if pos_weight is None else target * pos_weight
    losses = positive * log1p_exp(-input) + (1 - target) * log1p_exp(input)
    return reduced(losses if weight is None else losses * weight, reduction)


@rewrite("torch.nn.functional.margin_ranking_loss")
@with_older_keywords
@in_float64
def margin_ranking_loss(
    input1: Any, input2: Any, target: Any, margin: float = 0, *, reduction: str = "mean"
) -> Any:
    return reduced(at_least((input2 - input1) * target + margin, 0), reduction)


@rewrite("torch.nn.functional.soft_margin_loss")
@with_older_keywords
@in_float64
def soft_margin_loss(input: Any, target: Any, *, reduction: str = "mean") -> Any:
    return reduced(log1p_exp(-input * target.astype(input.dtype)), reduction)


@rewrite("torch.nn.functional.triplet_margin_loss")
@with_older_keywords
@in_float64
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
    near, far = (F.pairwise_distance(anchor, other, p, eps) for other in (positive, negative))
    far = paddle.minimum(far, F.pairwise_distance(positive, negative, p, eps)) if swap else far
    return reduced(at_least(near - far + margin, 0), reduction)


@rewrite("torch.nn.CrossEntropyLoss")
class CrossEntropyLoss(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, weight: Any = None, **options: Any) -> None:
        super().__init__()
        self.class_weights, self.options = weight, options

    def forward(self, input: Any, target: Any) -> Any:
        return cross_entropy(input, target, self.class_weights, **self.options)
