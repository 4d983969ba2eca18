"""The port of mlp_torch.py."""

import jittor as jt
from jittor import nn


class Regressor(nn.Module):
    def __init__(self):
        self.hidden = nn.Linear(12, 24)
        self.drop = nn.Dropout(0.1)
        self.out = nn.Linear(24, 3)

    def execute(self, x, y):
        error = self.out(self.drop(self.hidden(x).tanh())) - y
        return (error * error).mean()


def clipped():
    model = Regressor()
    optimizer = jt.optim.SGD(model.parameters(), 0.1, momentum=0.9)

    def update(loss):
        optimizer.backward(loss)
        optimizer.clip_grad_norm(1.0)
        optimizer.step()

    return dict(model=model, optimizer=optimizer, update=update)


def adamw():
    model = Regressor()
    return model, jt.optim.AdamW(model.parameters(), 1e-2, weight_decay=0.01)


def scheduled():
    model = Regressor()
    optimizer = jt.optim.SGD(model.parameters(), 0.1)
    scheduler = jt.lr_scheduler.CosineAnnealingLR(optimizer, 200)
    scheduler.step()  # as PyTorch's constructor does
    return model, optimizer, scheduler
