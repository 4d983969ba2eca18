"""`F.multi_head_attention_forward`."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn.declaring import F


def additive(mask: Tensor | None, dtype: dtypes.dtype) -> Tensor | None:
    """In a boolean mask, True means that a place is hidden."""
    if mask is None or mask._dtype.is_floating_point:
        return mask
    if mask._dtype is not dtypes.bool_:
        raise AssertionError(f"an attention mask must be boolean or floating, not {mask._dtype}")
    return torch.zeros(mask._shape, dtype=dtype).masked_fill(mask, -math.inf)


@api("nn.functional.multi_head_attention_forward")
def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    sources = query, key, value
    separate = (q_proj_weight, k_proj_weight, v_proj_weight) if use_separate_proj_weight else None
    heads = split_into_heads(
        sources, embed_dim_to_check, num_heads, separate, in_proj_weight, in_proj_bias, False
    )
    heads = with_extra_keys(heads, (bias_k, bias_v), (static_k, static_v), add_zero_attn)
    extra_count = (bias_k is not None) + bool(add_zero_attn)
    mask = merged_mask(heads, attn_mask, key_padding_mask, extra_count, is_causal)
    mixed, shares = attend(heads, mask, dropout_p if training else 0.0, need_weights)
    return joined(
        mixed, shares, out_proj_weight, out_proj_bias, query.dim() == 3, False, average_attn_weights
    )


Heads = tuple[Tensor, ...]  # query, key and value, each [batch, head, position, feature]


def split_into_heads(
    sources: tuple[Tensor, ...],
    width: int,
    count: int,
    separate: tuple[Any, ...] | None,
    weight: Any,
    bias: Tensor | None,
    batch_first: bool,
) -> Heads:
    query, key, value = sources
    if query.dim() not in (2, 3) or not query.dim() == key.dim() == value.dim():
        raise AssertionError("query, key and value must all have 3 dimensions, or all 2")
    if query._shape[-1] != width or width % count:
        raise AssertionError(f"expected {width} features that divide among {count} heads: {query.shape}")
    if key._shape[:-1] != value._shape[:-1]:
        raise AssertionError(f"a key of {key.shape} and a value of {value.shape} do not match")
    weights = separate or weight.chunk(3)
    biases = (None,) * 3 if bias is None else bias.chunk(3)
    heads = []
    for source, own_weight, own_bias in zip(sources, weights, biases, strict=True):
        projection = F.linear(source, own_weight, own_bias)
        leading = source._shape[:-1] if source.dim() == 3 else (1, source._shape[0])
        order = (0, 2, 1, 3) if batch_first or source.dim() == 2 else (1, 2, 0, 3)
        heads.append(projection.reshape(*leading, count, width // count).permute(order))
    if heads[0]._shape[0] != heads[1]._shape[0]:
        raise RuntimeError(f"a query of {query.shape} and a key of {key.shape} differ in their batch size")
    return tuple(heads)


def with_extra_keys(heads: Heads, biases: tuple[Any, ...], statics: tuple[Any, ...], add_zero: bool) -> Heads:
    query, *others = heads
    batch, count, _, width = query._shape
    extended = []
    for own, bias, static in zip(others, biases, statics, strict=True):
        if static is not None and bias is not None:
            raise AssertionError("a bias cannot be added to a static key or value")
        parts = [own if static is None else static.reshape(batch, count, static._shape[1], width)]
        if bias is not None:
            parts.append(bias.reshape(1, count, 1, width).expand(batch, count, 1, width))
        if add_zero:
            parts.append(own.new_zeros(batch, count, 1, width))
        extended.append(torch.cat(parts, 2) if parts[1:] else parts[0])
    return query, *extended


def merged_mask(
    heads: Heads, by_pair: Tensor | None, by_key: Tensor | None, extra_count: int, is_causal: bool
) -> Tensor | None:
    """What is added to the scores. `is_causal` is only a hint about `by_pair`."""
    if is_causal and by_pair is None:
        raise RuntimeError("is_causal is a hint about attn_mask, which must be given too")
    batch, count, queries, _ = heads[0]._shape
    keys, dtype = heads[1]._shape[2] - extra_count, heads[0]._dtype
    mask = additive(by_pair, dtype)
    if mask is not None:
        if mask._shape not in (allowed := ((queries, keys), (batch * count, queries, keys))):
            raise RuntimeError(f"attn_mask has the shape {mask._shape}, not {allowed[0]} or {allowed[1]}")
        leading: Shape = (1, 1) if mask.dim() == 2 else (batch, count)
        mask = mask.reshape(*leading, queries, keys)
    if (padding := additive(by_key, dtype)) is not None:
        if padding._shape != (batch, keys) and (batch, *padding._shape) != (1, keys):
            raise AssertionError(f"key_padding_mask has the shape {padding._shape}, not {(batch, keys)}")
        padding = padding.reshape(batch, 1, 1, keys)
        mask = padding if mask is None else mask + padding
    return F.pad(mask, (0, extra_count)) if mask is not None and extra_count else mask


def attend(
    heads: Heads, mask: Tensor | None, dropout: float, need_weights: bool
) -> tuple[Tensor, Tensor | None]:
    query, key, value = heads
    mask = None if mask is None else mask.to(query._dtype)
    if not need_weights:
        return F.scaled_dot_product_attention(query, key, value, mask, dropout), None
    scores = (query * query._shape[-1] ** -0.5) @ key.transpose(-1, -2)
    shares = (scores if mask is None else scores + mask).softmax(-1)
    shares = F.dropout(shares, dropout) if dropout else shares
    return shares @ value, shares


def joined(
    mixed: Tensor,
    shares: Tensor | None,
    weight: Tensor,
    bias: Tensor | None,
    is_batched: bool,
    batch_first: bool,
    average: bool,
) -> tuple[Tensor, Tensor | None]:
    output = F.linear(mixed.permute((0, 2, 1, 3) if batch_first else (2, 0, 1, 3)).flatten(2), weight, bias)
    if shares is not None and average:
        shares = shares.mean(1)
    if is_batched:
        return output, shares
    return output.squeeze(0 if batch_first else 1), None if shares is None else shares.squeeze(0)
