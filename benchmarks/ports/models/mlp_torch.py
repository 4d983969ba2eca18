"""A regressor with dropout, a schedule and clipping."""

import torch
from torch import nn


class Regressor(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(12, 24)
        self.drop = nn.Dropout(0.1)
        self.out = nn.Linear(24, 3)

    def forward(self, x, y):
        error = self.out(self.drop(self.hidden(x).tanh())) - y
        return (error * error).mean()


def clipped():
    model = Regressor()
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)

    def update(loss):
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return dict(model=model, optimizer=optimizer, update=update)


def adamw():
    model = Regressor()
    return model, torch.optim.AdamW(model.parameters(), 1e-2)


def scheduled():
    model = Regressor()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    return model, optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 200)
