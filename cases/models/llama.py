"""Language: rotary positions, grouped queries and a cache of keys, tuned through low-rank adapters."""

import torch
import torch.nn.functional as F
from torch import nn


class RMSNorm(nn.Module):
    def __init__(self, dim: int, eps: float = 1e-5):
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        wide = x.float()
        return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + self.eps)).type_as(x) * self.weight


class LowRankLinear(nn.Linear):
    def __init__(self, in_features: int, out_features: int, rank: int = 2):
        super().__init__(in_features, out_features, bias=False)
        self.lora_A = nn.Parameter(self.weight.new_empty((rank, in_features)).normal_())
        self.lora_B = nn.Parameter(self.weight.new_zeros((out_features, rank)))
        self.weight.requires_grad = False

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return F.linear(x, self.weight, self.bias) + (x @ self.lora_A.T @ self.lora_B.T) * 2.0


def rotate(x: torch.Tensor, angles: torch.Tensor) -> torch.Tensor:
    x1, x2 = x[..., : x.shape[-1] // 2], x[..., x.shape[-1] // 2 :]
    return x * angles.cos() + torch.cat((-x2, x1), dim=-1) * angles.sin()


class Decoder(nn.Module):
    def __init__(self, vocab: int = 11, dim: int = 16, head_dim: int = 4):
        super().__init__()
        self.head_dim = head_dim
        self.embed = nn.Embedding(vocab, dim)
        self.attention_norm, self.ffn_norm = RMSNorm(dim), RMSNorm(dim)
        self.wq = LowRankLinear(dim, dim)
        self.wk, self.wv = (nn.Linear(dim, dim // 2, bias=False) for _ in range(2))
        self.wo, self.gate, self.up, self.down = (nn.Linear(dim, dim, bias=False) for _ in range(4))
        self.output = nn.Linear(dim, vocab, bias=False)
        inv_freq = 1.0 / (100 ** (torch.arange(0, head_dim, 2).float() / head_dim))
        self.register_buffer("inv_freq", inv_freq, persistent=False)

    def forward(self, tokens: torch.Tensor, cache: torch.Tensor | None = None, start: int = 0):
        bsz, seqlen = tokens.shape
        h = self.embed(tokens)
        x = self.attention_norm(h)
        q, k, v = (
            w(x).view(bsz, seqlen, -1, self.head_dim).transpose(1, 2) for w in (self.wq, self.wk, self.wv)
        )
        angles = torch.outer(torch.arange(start, start + seqlen).type_as(h), self.inv_freq).repeat(1, 2)
        q, k = rotate(q, angles), rotate(k, angles)
        if cache is not None:
            cache[0][:, :, start : start + seqlen] = k
            cache[1][:, :, start : start + seqlen] = v
            k, v = cache[:, :, :, : start + seqlen]
        k, v = k.repeat_interleave(2, dim=1), v.repeat_interleave(2, dim=1)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=seqlen > 1)
        h = h + self.wo(mixed.transpose(1, 2).flatten(2))
        x = self.ffn_norm(h)
        return self.output(h + self.down(F.silu(self.gate(x)) * self.up(x))).float()


def build():
    return Decoder()


def make_batch(random):
    return (random.randint(0, 11, (2, 5)),)


def train(model, batches):
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=0.01, eps=3e-3)
    for (tokens,) in batches:
        logits = model(tokens)
        loss = F.cross_entropy(logits[..., :-1, :].flatten(0, 1), tokens[..., 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield {"logits": logits, "loss": loss}


@torch.inference_mode()
def predict(model, tokens):
    cache = torch.zeros(2, len(tokens), 2, 5, model.head_dim)
    return model(tokens[:, :4], cache), model(tokens[:, 4:], cache, start=4)
