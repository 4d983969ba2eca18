"""A thousand steps with each optimizer: the time of a step and the resident memory, early and late."""

import json
import statistics
import sys
import time

import psutil
import torch
from torch import nn

for name in sys.argv[2:] or "SGD Adam AdamW Adamax NAdam RAdam RMSprop Adagrad Adadelta".split():
    model = nn.Sequential(
        nn.Linear(256, 256), nn.BatchNorm1d(256), nn.ReLU(), nn.Dropout(), nn.Linear(256, 10)
    )
    optimizer = getattr(torch.optim, name)(
        model.parameters(), 1e-3, **({"momentum": 0.9} if name == "SGD" else {})
    )
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 2000)
    times, sizes, total = [], [], 0
    for _ in range(1000):
        start = time.process_time()
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(torch.randn(32, 256)), torch.randint(10, (32,)))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
        total += loss.detach()
        times.append(time.process_time() - start)
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    early, late = (statistics.median(times[part]) * 1000 for part in (slice(100, 200), slice(900, 1000)))
    row = {"optimizer": name, "ms at 100": early, "ms at 900": late, "MB gained": sizes[-1] - sizes[100]}
    print(json.dumps(row), flush=True)
