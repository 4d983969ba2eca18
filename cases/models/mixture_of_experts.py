"""Language: tokens routed to the best two of four experts, one of which is never chosen."""

import torch
import torch.nn as nn
import torch.nn.functional as F


class SparseMixture(nn.Module):
    def __init__(self, dim=6, num_experts=4, top_k=2):
        super().__init__()
        self.top_k = top_k
        self.gate = nn.Linear(dim, num_experts, bias=False)
        self.register_buffer("gate_bias", torch.tensor([0.0, 0.0, 0.0, -100.0]))
        self.register_buffer("load", torch.zeros(num_experts, dtype=torch.int64))
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(dim, 2 * dim), nn.GLU()) for _ in range(num_experts)
        )

    def forward(self, hidden):
        tokens = hidden.view(-1, hidden.size(-1))
        probabilities = F.softmax(self.gate(tokens) + self.gate_bias, dim=1, dtype=torch.float)
        weights, selected = torch.topk(probabilities, self.top_k, dim=-1)
        weights /= weights.sum(dim=-1, keepdim=True)
        out = torch.zeros_like(tokens)
        for i, expert in enumerate(self.experts):
            rows, slot = torch.where(selected == i)
            if rows.numel() > 0:
                out.index_add_(0, rows, expert(tokens[rows]) * weights[rows, slot, None])
        counts = torch.bincount(selected.flatten(), minlength=len(self.experts))
        if self.training:
            self.load += counts
        balance = (probabilities.mean(0) * counts / len(tokens)).sum()
        return hidden + out.view_as(hidden), balance


def build():
    return SparseMixture()


def make_batch(random):
    return random.randn(2, 5, 6), random.randn(2, 5, 6)


def train(model, batches):
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.02, eps=1e-5, weight_decay=0.1, amsgrad=True)
    for hidden, target in batches:
        optimizer.zero_grad()
        out, balance = model(hidden)
        loss = (1 - F.cosine_similarity(out, target, dim=-1)).mean() + 0.1 * balance
        loss.backward()
        optimizer.step()
        yield {"out": out, "balance": balance, "loss": loss}
