"""Stacks of Transformer layers."""

from __future__ import annotations

import copy
import math
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, base
from tensorparity.compat.nn import init
from tensorparity.compat.nn.attention_function import additive
from tensorparity.compat.nn.containers import ModuleList
from tensorparity.compat.nn.module import Module, layer
from tensorparity.compat.nn.normalisation import LayerNorm
from tensorparity.compat.nn.transformer_layers import Mask, TransformerDecoderLayer, TransformerEncoderLayer


@export("nn.modules.transformer._get_clones")
def _get_clones(module: Module, N: int) -> ModuleList:
    return ModuleList([copy.deepcopy(module) for _ in range(N)])


def _suits_nested_tensors(first: Module) -> bool:
    return (
        isinstance(first, TransformerEncoderLayer)
        and not first.norm_first
        and first.self_attn.batch_first
        and first.self_attn._qkv_same_embed_dim
        and first.self_attn.in_proj_bias is not None
        and first.activation_relu_or_gelu != 0
        and first.norm1.eps == first.norm2.eps
        and first.self_attn.num_heads % 2 == 0
    )


@layer("transformer")
class TransformerEncoder(Module):
    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        super().__init__()
        self.layers, self.num_layers, self.norm = _get_clones(encoder_layer, num_layers), num_layers, norm
        self.enable_nested_tensor, self.mask_check = enable_nested_tensor, mask_check
        self.use_nested_tensor = enable_nested_tensor and _suits_nested_tensors(encoder_layer)

    def forward(
        self, src: Tensor, mask: Mask = None, src_key_padding_mask: Mask = None, is_causal: bool | None = None
    ) -> Tensor:
        mask, padding = additive(mask, src._dtype), additive(src_key_padding_mask, src._dtype)
        output = src
        for block in self.layers:
            output = block(output, src_mask=mask, is_causal=bool(is_causal), src_key_padding_mask=padding)
        if padding is not None and mask is None and self._drops_padding(src):
            is_padding = padding != 0
            is_at_the_end = (is_padding[:, 1:] | ~is_padding[:, :-1]).all()
            output = output.masked_fill((is_padding & is_at_the_end).unsqueeze(-1), 0)
        return output if self.norm is None else self.norm(output)

    def _drops_padding(self, src: Tensor) -> bool:
        """In inference PyTorch leaves out the padding at the end of each sequence, and gives zeros there."""
        first = self.layers[0]
        if not self.use_nested_tensor or first.training or src.dim() != 3:
            return False
        return not (base.is_recording() and any(t.requires_grad for t in (src, *first.parameters())))


@layer("transformer")
class TransformerDecoder(Module):
    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__()
        self.layers, self.num_layers, self.norm = _get_clones(decoder_layer, num_layers), num_layers, norm

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        for block in self.layers:
            tgt = block(
                tgt,
                memory,
                tgt_mask=tgt_mask,
                memory_mask=memory_mask,
                tgt_key_padding_mask=tgt_key_padding_mask,
                memory_key_padding_mask=memory_key_padding_mask,
                tgt_is_causal=bool(tgt_is_causal),
                memory_is_causal=memory_is_causal,
            )
        return tgt if self.norm is None else self.norm(tgt)


@layer("transformer")
class Transformer(Module):
    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = "relu",
        custom_encoder: Any = None,
        custom_decoder: Any = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        sizes = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first
        shared = dict(bias=bias, device=device, dtype=dtype)

        def stack(kind: Any, block: Any, count: int) -> Module:
            return kind(block(*sizes, **shared), count, LayerNorm(d_model, layer_norm_eps, **shared))

        if custom_encoder is None:
            custom_encoder = stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        if custom_decoder is None:
            custom_decoder = stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        self.encoder, self.decoder = custom_encoder, custom_decoder
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for parameter in self.parameters():
            if parameter.dim() > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        batch_axis = 0 if self.batch_first else 1
        if src.dim() == 3 and src._shape[batch_axis] != tgt._shape[batch_axis]:
            raise RuntimeError(f"src of {src.shape} and tgt of {tgt.shape} differ in their batch size")
        if not src._shape[-1] == tgt._shape[-1] == self.d_model:
            raise RuntimeError(f"src of {src.shape} and tgt of {tgt.shape} must have {self.d_model} features")
        memory = self.encoder(
            src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal
        )
        return self.decoder(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=tgt_is_causal,
            memory_is_causal=memory_is_causal,
        )

    @staticmethod
    def generate_square_subsequent_mask(sz: int, device: Any = None, dtype: Any = None) -> Tensor:
        return torch.full((sz, sz), -math.inf, device=device, dtype=dtype).triu(1)
