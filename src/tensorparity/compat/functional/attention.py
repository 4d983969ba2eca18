"""Scaled dot-product attention."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.functional.arguments import require_floating, require_one_dtype, widened
from tensorparity.compat.functional.dropout import dropout


def _with_heads(x: Any, count: int) -> Any:
    """Each head repeats, to serve a group of queries."""
    *batch, heads, length, width = x._shape
    if count % heads:
        raise RuntimeError(f"{heads} heads of keys or values do not divide {count} heads of queries")
    repeated = x.unsqueeze(-3).expand(*batch, heads, count // heads, length, width)
    return repeated.reshape(*batch, count, length, width)


def _as_bias(allowed: Any, dtype: dtypes.dtype) -> Any:
    return filled(allowed._shape, 0, dtype).masked_fill(~allowed, -math.inf)


@api("nn.functional.scaled_dot_product_attention")
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    require_floating("attention", query)
    require_one_dtype("attention", query, key, value)
    if min(len(x._shape) for x in (query, key, value)) < 2 + enable_gqa:
        raise RuntimeError(f"attention needs tensors of {2 + enable_gqa} dimensions or more")
    q, k, v = widened(query), widened(key), widened(value)
    if enable_gqa:
        k, v = _with_heads(k, q._shape[-3]), _with_heads(v, q._shape[-3])
    scores = (q * (max(q._shape[-1], 1) ** -0.5 if scale is None else scale)) @ k.transpose(-2, -1)
    bias = is_blind = None
    if is_causal:
        bias = _as_bias(torch.arange(q._shape[-2]).unsqueeze(1) >= torch.arange(k._shape[-2]), q._dtype)
    if attn_mask is not None:
        if attn_mask._dtype not in (dtypes.bool_, dtypes.float32, query._dtype):
            raise RuntimeError(f"attn_mask must be bool, float32 or {query._dtype}, not {attn_mask._dtype}")
        if broadcast_shapes(scores._shape, attn_mask._shape) != scores._shape:
            raise RuntimeError(f"a mask of {list(attn_mask._shape)} does not fit {list(scores._shape)}")
        given = (
            _as_bias(attn_mask, q._dtype) if attn_mask._dtype is dtypes.bool_ else cast(attn_mask, q._dtype)
        )
        bias = given if bias is None else bias + given
        # A query that may see no key gives 0. The mask tells which, and is smaller than the scores.
        is_blind = (bias == -math.inf).all(-1, keepdim=True)
        bias = bias.masked_fill(is_blind, 0)
    output = dropout((scores if bias is None else scores + bias).softmax(-1), dropout_p) @ v
    return cast(output if is_blind is None else output.masked_fill(is_blind, 0), query._dtype)
