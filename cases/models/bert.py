"""Language: a masked language model with padding, a pooler that no loss reaches, and a warm-up."""

import math

import numpy as np
import torch
from torch import nn
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR


def gelu(x):
    return x * 0.5 * (1.0 + torch.erf(x / math.sqrt(2.0)))


class LayerNorm(nn.Module):
    def __init__(self, size, eps=1e-12):
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.ones(size)), nn.Parameter(torch.zeros(size))
        self.eps = eps

    def forward(self, x):
        return self.gamma * (x - x.mean(-1, keepdim=True)) / (x.std(-1, keepdim=True) + self.eps) + self.beta


class Layer(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.query, self.value, self.dense = (nn.Linear(size, size) for _ in range(3))
        self.key = nn.Linear(size, size, bias=False)
        self.norm = LayerNorm(size)

    def heads(self, x):
        return x.view(*x.size()[:-1], 2, -1)

    def forward(self, hidden, mask):
        q, k, v = (self.heads(linear(hidden)) for linear in (self.query, self.key, self.value))
        scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / math.sqrt(q.size(-1)) + mask
        context = torch.einsum("bhqk,bkhd->bqhd", nn.Softmax(dim=-1)(scores), v)
        return self.norm(hidden + gelu(self.dense(context.reshape(hidden.shape))))


class Bert(nn.Module):
    def __init__(self, vocab=11, size=8):
        super().__init__()
        self.words = nn.Embedding(vocab, size, padding_idx=0)
        self.positions = nn.Embedding(6, size)
        self.register_buffer("position_ids", torch.arange(6).expand((1, -1)))
        self.layer = Layer(size)
        self.pooler = nn.Sequential(nn.Linear(size, size), nn.Tanh())
        self.decoder = nn.Linear(size, vocab, bias=False)
        self.decoder.weight = self.words.weight
        self.decoder.bias = nn.Parameter(torch.zeros(vocab))

    def forward(self, input_ids):
        dtype = next(self.parameters()).dtype
        mask = (1.0 - input_ids.ne(0)[:, None, None, :].to(dtype=dtype)) * torch.finfo(dtype).min
        hidden = self.words(input_ids) + self.positions(self.position_ids[:, : input_ids.size(1)])
        hidden = self.layer(hidden, mask)
        return self.decoder(hidden), self.pooler(hidden[:, 0])


def build():
    return Bert()


def make_batch(random):
    tokens = random.randint(2, 11, (3, 5)) * (np.arange(5) < np.array([[5], [3], [4]]))
    return tokens, (random.rand(3, 5) < 0.5) & (tokens > 0)


def train(model, batches):
    optimizer = AdamW(model.parameters(), lr=0.02, eps=1e-3, weight_decay=0.01)
    scheduler = LambdaLR(optimizer, lambda step: min(1.0, (step + 1) / 3))
    for tokens, hidden in batches:
        inputs, labels = tokens.clone(), tokens.clone()
        inputs[hidden] = 1
        labels[~hidden] = -100
        scores, pooled = model(inputs)
        loss = nn.CrossEntropyLoss()(scores.transpose(1, 2), labels)
        model.zero_grad()
        loss.backward()
        optimizer.step()
        scheduler.step()
        yield {"scores": scores, "pooled": pooled, "loss": loss}
