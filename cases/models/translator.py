"""Language: `nn.Transformer` with sine positions, causal and padding masks, and smoothed labels."""

import math

import numpy as np
import torch
from torch import Tensor, nn


class PositionalEncoding(nn.Module):
    def __init__(self, d_model: int, max_len: int = 6):
        super().__init__()
        position = torch.arange(max_len).unsqueeze(1)
        div_term = torch.exp(torch.arange(0, d_model, 2) * (-math.log(10000.0) / d_model))
        pe = torch.zeros(max_len, 1, d_model)
        pe[:, 0, 0::2] = torch.sin(position * div_term)
        pe[:, 0, 1::2] = torch.cos(position * div_term)
        self.register_buffer("pe", pe)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.pe[: x.size(0)]


class Translator(nn.Module):
    def __init__(self, vocab: int = 9, d_model: int = 8):
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(vocab, d_model), PositionalEncoding(d_model))
        self.transformer = nn.Transformer(d_model, 2, 1, 1, dim_feedforward=12, dropout=0.0)
        self.generator = nn.Linear(d_model, vocab)
        for p in self.parameters():
            if p.dim() > 1:
                nn.init.xavier_uniform_(p)

    def forward(self, src: Tensor, tgt: Tensor) -> Tensor:
        padding = (src == 0).transpose(0, 1)
        out = self.transformer(
            self.embed(src),
            self.embed(tgt),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(len(tgt)),
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        return self.generator(out)


def build():
    return Translator()


def make_batch(random):
    source = random.randint(1, 9, (5, 3)) * (np.arange(5)[:, None] < np.array([5, 3, 4]))
    return source, random.randint(1, 9, (5, 3))


def train(model, batches):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.1, total_steps=8, div_factor=4)
    criterion = nn.KLDivLoss(reduction="batchmean")
    for src, tgt in batches:
        log_probs = model(src, tgt[:-1]).log_softmax(-1).flatten(0, 1)
        true_dist = log_probs.data.clone().fill_(0.1 / 7)
        true_dist.scatter_(1, tgt[1:].reshape(-1, 1), 0.9)
        true_dist[:, 0] = 0
        loss = criterion(log_probs, true_dist)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        scheduler.step()
        yield {"log_probs": log_probs, "loss": loss}


def predict(model, src, tgt):
    return model(src, tgt[:-1])
