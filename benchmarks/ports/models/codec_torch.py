"""The quantiser of an image codec, and a stack of 80 million weights whose gradients are clipped."""

import torch
from torch import nn


def quantise(images):
    return torch.round(images.sigmoid() * 255) / 255


def stack():
    model = nn.Sequential(*(nn.Linear(1000, 1000, bias=False) for _ in range(80)))
    for layer in model:
        nn.init.normal_(layer.weight, std=1000**-0.5)
    optimizer = torch.optim.SGD(model.parameters(), 1.0)

    def update(loss):
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return dict(model=model, optimizer=optimizer, update=update)
