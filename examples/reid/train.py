"""Trains the PyTorch model on made-up images. NumPy draws all numbers, so every framework gets the same."""

import sys

import numpy as np
import torch
from reid_torch import sgd

random = np.random.default_rng(0)
model, optimizer = sgd()
with torch.no_grad():
    for weight in model.parameters():
        weight.copy_(torch.from_numpy(random.normal(0, 0.3, weight.shape).astype("float32")))
images = torch.from_numpy(random.normal(size=(8, 3, 16, 8)).astype("float32"))
labels = torch.from_numpy(np.arange(8) // 2)

for step in range(1, 31):
    _, loss = model(images, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 10 == 0:
        print(f"step {step}: loss {loss.item():.4f}")
if len(sys.argv) > 1:
    torch.save(model.state_dict(), sys.argv[1])
