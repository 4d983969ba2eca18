"""The spellings under `torch` whose parameters differ from those under `torch.nn.functional`."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.functional import (
    ctc,
    embedding,
    margin_losses,
    normalisation,
    padding,
    pair_losses,
    sampling,
)

_REDUCTIONS = ("none", "mean", "sum")


def _define_dropout(name: str, functional_name: str, inplace: bool) -> None:
    @api(name + "_" * inplace, aliases=True)
    def dropout(input: Tensor, p: float, train: bool) -> Any:
        return getattr(torch.nn.functional, functional_name)(input, p, train, inplace)


for _name in "dropout", "alpha_dropout", "feature_alpha_dropout", "feature_dropout":
    for _inplace in False, True:
        _define_dropout(_name, "dropout2d" if _name == "feature_dropout" else _name, _inplace)


@api("batch_norm")
def batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    del cudnn_enabled  # it only chooses a kernel
    return normalisation.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


@api("instance_norm")
def instance_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    del cudnn_enabled
    return normalisation.instance_norm(
        input, running_mean, running_var, weight, bias, use_input_stats, momentum, eps
    )


@api("layer_norm")
def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enable: bool = True,
) -> Tensor:
    del cudnn_enable
    return normalisation.layer_norm(input, normalized_shape, weight, bias, eps)


@api("group_norm")
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> Tensor:
    del cudnn_enabled
    return normalisation.group_norm(input, num_groups, weight, bias, eps)


@api("embedding")
def embedding_of(
    weight: Tensor,
    indices: Tensor,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    row = None if padding_idx < 0 else padding_idx
    return embedding.embedding(indices, weight, row, scale_grad_by_freq=scale_grad_by_freq, sparse=sparse)


@api("constant_pad_nd")
def constant_pad_nd(input: Tensor, pad: Any, value: float = 0) -> Tensor:
    return padding.pad(input, pad, value=value)


@api("grid_sampler", "grid_sampler_2d", "grid_sampler_3d")
def grid_sampler(
    input: Tensor, grid: Tensor, interpolation_mode: int, padding_mode: int, align_corners: bool
) -> Tensor:
    mode = ("bilinear", "nearest", "bicubic")[interpolation_mode]
    return sampling.grid_sample(
        input, grid, mode, ("zeros", "border", "reflection")[padding_mode], align_corners
    )


@api("affine_grid_generator")
def affine_grid_generator(theta: Tensor, size: Any, align_corners: bool) -> Tensor:
    return sampling.affine_grid(theta, size, align_corners)


@api("adaptive_max_pool1d")
def adaptive_max_pool1d(input: Tensor, output_size: Any) -> Any:
    return torch.nn.functional.adaptive_max_pool1d(input, output_size, True)


@api("max_pool1d_with_indices")
def max_pool1d_with_indices(
    input: Tensor,
    kernel_size: Any,
    stride: Any = (),
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Any:
    return torch.nn.functional.max_pool1d(input, kernel_size, stride, padding, dilation, ceil_mode, True)


@api("binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: int = 1,
) -> Tensor:
    return pair_losses.binary_cross_entropy_with_logits(
        input, target, weight, reduction=_REDUCTIONS[reduction], pos_weight=pos_weight
    )


@api("kl_div")
def kl_div(input: Tensor, target: Tensor, reduction: int = 1, *, log_target: bool = False) -> Tensor:
    return pair_losses.kl_div(input, target, reduction=_REDUCTIONS[reduction], log_target=log_target)


@api("poisson_nll_loss")
def poisson_nll_loss(
    input: Tensor, target: Tensor, log_input: bool, full: bool, eps: float, reduction: int
) -> Tensor:
    return pair_losses.poisson_nll_loss(
        input, target, log_input, full, eps=eps, reduction=_REDUCTIONS[reduction]
    )


@api("margin_ranking_loss")
def margin_ranking_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    return margin_losses.margin_ranking_loss(input1, input2, target, margin, reduction=_REDUCTIONS[reduction])


@api("hinge_embedding_loss")
def hinge_embedding_loss(input: Tensor, target: Tensor, margin: float = 1.0, reduction: int = 1) -> Tensor:
    return margin_losses.hinge_embedding_loss(input, target, margin, reduction=_REDUCTIONS[reduction])


@api("cosine_embedding_loss")
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    return margin_losses.cosine_embedding_loss(
        input1, input2, target, margin, reduction=_REDUCTIONS[reduction]
    )


@api("triplet_margin_loss")
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: int = 1,
) -> Tensor:
    return margin_losses.triplet_margin_loss(
        anchor, positive, negative, margin, p, eps, swap, reduction=_REDUCTIONS[reduction]
    )


@api("ctc_loss")
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: int = 1,
    zero_infinity: bool = False,
) -> Tensor:
    return ctc.ctc_loss(
        log_probs, targets, input_lengths, target_lengths, blank, _REDUCTIONS[reduction], zero_infinity
    )
