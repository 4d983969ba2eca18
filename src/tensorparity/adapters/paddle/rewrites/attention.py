"""Attention, embeddings and dropout."""

from __future__ import annotations

import math
from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .options import refuse
from .stable import at_least, exp, in_float64, replaced


@rewrite("torch.nn.functional.scaled_dot_product_attention")
@in_float64
def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    if enable_gqa:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], x.ndim - 3) for x in (key, value))
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    scores = paddle.matmul(query, key, transpose_y=True) * scale
    if not scores.size:
        return scores @ value
    if is_causal:
        attn_mask = paddle.ones(scores.shape[-2:], "bool").tril()
    if attn_mask is not None and attn_mask.dtype == paddle.bool:
        scores = replaced(scores, ~attn_mask, -math.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask
    # The two floors make a query that may see no key give 0, where paddle.compat gives NaN.
    powers = exp(scores - at_least(scores.detach().max(-1, keepdim=True), -1e300))
    return F.dropout(powers / at_least(powers.sum(-1, keepdim=True), 0.5), dropout_p) @ value


@rewrite("torch.nn.functional.embedding")
def embedding(
    input: Any,
    weight: Any,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Any:
    refuse(max_norm=max_norm, scale_grad_by_freq=scale_grad_by_freq, sparse=sparse)
    if (input < 0).any():
        raise IndexError("an index is negative")
    rows = F.embedding(input, weight)
    if padding_idx is None:
        return rows
    return paddle.where((input == padding_idx % len(weight)).unsqueeze(-1), rows.detach(), rows)


@rewrite("torch.nn.functional.one_hot")
def one_hot(tensor: Any, num_classes: int = -1) -> Any:
    return F.one_hot(tensor, num_classes).astype("int64")


@rewrite("torch.nn.functional.dropout")
def dropout(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    return F.dropout(input, p, training=training, inplace=inplace)
