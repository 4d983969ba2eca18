"""`MultiheadAttention`."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn import init
from tensorparity.compat.nn.attention_function import (
    attend,
    joined,
    merged_mask,
    split_into_heads,
    with_extra_keys,
)
from tensorparity.compat.nn.linear import NonDynamicallyQuantizableLinear
from tensorparity.compat.nn.module import Module, layer

_SEPARATE = ("q_proj_weight", "k_proj_weight", "v_proj_weight")


@layer("activation")
class MultiheadAttention(Module):
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if embed_dim <= 0 or num_heads <= 0:
            raise ValueError(f"embed_dim and num_heads must be positive, not {embed_dim} and {num_heads}")
        if embed_dim % num_heads:
            raise AssertionError(f"embed_dim {embed_dim} does not divide among {num_heads} heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = (embed_dim if width is None else width for width in (kdim, vdim))
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, add_zero_attn
        self._qkv_same_embed_dim = is_packed = self.kdim == self.vdim == embed_dim

        def parameter(shape: Shape, is_wanted: bool) -> Any:
            return init.new_parameter(*shape, device=device, dtype=dtype) if is_wanted else None

        for name, width in zip(_SEPARATE, (embed_dim, self.kdim, self.vdim), strict=True):
            self.register_parameter(name, parameter((embed_dim, width), not is_packed))
        self.register_parameter("in_proj_weight", parameter((3 * embed_dim, embed_dim), is_packed))
        self.register_parameter("in_proj_bias", parameter((3 * embed_dim,), bias))
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self.bias_k, self.bias_v = (parameter((1, 1, embed_dim), add_bias_kv) for _ in range(2))
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for name in ("in_proj_weight",) if self._qkv_same_embed_dim else _SEPARATE:
            init.xavier_uniform_(getattr(self, name))
        if self.in_proj_bias is not None:
            init.zeros_(self.in_proj_bias)
            init.zeros_(self.out_proj.bias)
        for bias in (self.bias_k, self.bias_v):
            if bias is not None:
                init.xavier_normal_(bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        separate = None if self._qkv_same_embed_dim else tuple(getattr(self, name) for name in _SEPARATE)
        projection = separate, self.in_proj_weight, self.in_proj_bias
        heads = split_into_heads(
            (query, key, value), self.embed_dim, self.num_heads, *projection, self.batch_first
        )
        heads = with_extra_keys(heads, (self.bias_k, self.bias_v), (None, None), self.add_zero_attn)
        extra_count = (self.bias_k is not None) + bool(self.add_zero_attn)
        mask = merged_mask(heads, attn_mask, key_padding_mask, extra_count, is_causal)
        mixed, shares = attend(heads, mask, self.dropout if self.training else 0.0, need_weights)
        layout = query.dim() == 3, self.batch_first, average_attn_weights
        return joined(mixed, shares, self.out_proj.weight, self.out_proj.bias, *layout)
