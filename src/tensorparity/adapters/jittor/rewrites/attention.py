"""Attention, embeddings and dropout."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .options import refuse
from .stable import at_least, check_range, replaced


def with_heads(x: Any, count: int) -> Any:
    """Each head repeats, to serve a group of queries."""
    *batch, heads, length, width = x.shape
    repeated = x.broadcast([*batch, heads, count // heads, length, width], [x.ndim - 2])
    return repeated.reshape([*batch, count, length, width])


@rewrite("torch.nn.functional.scaled_dot_product_attention")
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
        key, value = (with_heads(x, query.shape[-3]) for x in (key, value))
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    scores = jt.nn.bmm_transpose(query.float64(), key.float64()) * scale
    if is_causal:
        attn_mask = jt.index(scores.shape[-2:], 0) >= jt.index(scores.shape[-2:], 1)
    if attn_mask is not None and attn_mask.dtype == "bool":
        scores = replaced(scores, attn_mask.logical_not().broadcast(scores), -math.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask
    scores = scores.stop_fuse()  # fused with the product, a score minus itself is not 0
    # The two floors make a query that may see no key give 0.
    peak = scores.max(-1, keepdims=True).maximum(jt.array(-1e300, "float64")).detach()
    powers = (scores - peak).exp()
    weights = powers / at_least(powers.sum(-1, keepdims=True), 0.5)
    return jt.matmul(dropout(weights, dropout_p), value.float64()).cast(query.dtype)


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
    check_range(input, weight.shape[0])
    rows = weight[input]
    if padding_idx is None:
        return rows
    is_padding = (input == padding_idx % weight.shape[0]).broadcast(rows, [input.ndim])
    return jt.ternary(is_padding, rows.detach(), rows)


@rewrite("torch.nn.functional.one_hot")
def one_hot(tensor: Any, num_classes: int = -1) -> Any:
    if num_classes == -1 and not tensor.numel():
        raise ValueError("an empty tensor does not tell the number of classes")
    num_classes = tensor.max().item() + 1 if num_classes == -1 else num_classes
    check_range(tensor, num_classes)
    return jt.nn.one_hot(tensor, num_classes).int64()


@rewrite("torch.nn.functional.dropout")
def dropout(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    output = jt.nn.dropout(input, p, is_train=training)
    return input.assign(output) if inplace else output


@rewrite("torch.nn.functional.dropout2d")
def dropout2d(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    output = jt.nn.dropout2d(input, p, is_train=training)
    return input.assign(output) if inplace else output
