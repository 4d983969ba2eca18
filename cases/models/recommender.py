"""Recommender: a factorisation machine and a deep network, with a bag of past items and a gradient hook."""

import numpy as np
import torch


class DeepFactorisation(torch.nn.Module):
    def __init__(self, field_dims=(4, 5, 3), embed_dim=4):
        super().__init__()
        self.offsets = np.array((0, *np.cumsum(field_dims)[:-1]), dtype=np.int64)
        self.linear = torch.nn.Embedding(sum(field_dims), 1)
        self.embedding = torch.nn.Embedding(sum(field_dims), embed_dim)
        self.history = torch.nn.EmbeddingBag(6, embed_dim, mode="mean")
        self.bias = torch.nn.Parameter(torch.zeros((1,)))
        width = (len(field_dims) + 1) * embed_dim
        self.cross = torch.nn.ParameterList(torch.nn.Parameter(torch.randn(width)) for _ in range(2))
        self.mlp = torch.nn.Sequential(torch.nn.Linear(width, 6), torch.nn.ReLU(), torch.nn.Linear(6, 1))

    def forward(self, x, items, starts):
        x = x + x.new_tensor(self.offsets).unsqueeze(0)
        fields = torch.cat([self.embedding(x), self.history(items, starts).unsqueeze(1)], dim=1)
        pairs = 0.5 * torch.sum(torch.sum(fields, dim=1) ** 2 - torch.sum(fields**2, dim=1), 1, keepdim=True)
        first = crossed = fields.flatten(start_dim=1)
        for weight in self.cross:
            crossed = first * torch.mv(crossed, weight).unsqueeze(1) + crossed
        return torch.sigmoid((self.linear(x).sum(1) + self.bias + pairs + self.mlp(crossed)).squeeze(1))


def build():
    return DeepFactorisation()


def make_batch(random):
    history = random.randint(0, 6, 9), np.array([0, 2, 2, 5, 8])
    return random.randint(0, 3, (5, 3)), *history, random.randint(0, 2, 5)


def train(model, batches):
    model.embedding.weight.register_hook(lambda grad: grad * 0.5)
    criterion = torch.nn.BCELoss()
    optimizer = torch.optim.Adagrad(model.parameters(), lr=0.05, initial_accumulator_value=0.01)
    for fields, items, starts, clicked in batches:
        y = model(fields, items, starts)
        loss = criterion(y, clicked.float()) + 0.01 * torch.norm(model.embedding.weight)
        model.zero_grad()
        loss.backward()
        optimizer.step()
        yield {"y": y, "loss": loss}


def predict(model, fields, items, starts, clicked):
    scores = model(fields, items, starts)
    return scores, torch.argsort(scores, descending=True)
