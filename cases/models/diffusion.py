"""Diffusion: a noise predictor with time embeddings, a zeroed last layer and averaged weights."""

import math
from copy import deepcopy

import torch as th
import torch.nn as nn
import torch.nn.functional as F


def zero_module(module):
    for p in module.parameters():
        p.detach().zero_()
    return module


def timestep_embedding(t, dim):
    freqs = th.exp(-math.log(100) * th.arange(start=0, end=dim // 2, dtype=th.float32) / (dim // 2))
    args = t[:, None].float() * freqs[None]
    return th.cat([th.cos(args), th.sin(args)], dim=-1)


def extract(values, t, x):
    return values.gather(-1, t).reshape(len(t), *((1,) * (x.dim() - 1)))


class Denoiser(nn.Module):
    def __init__(self, channels=4, steps=10):
        super().__init__()
        self.time = nn.Sequential(nn.Linear(4, 8), nn.SiLU(), nn.Linear(8, 2 * channels))
        self.down = nn.Conv2d(2, channels, 3, stride=2, padding=1)
        self.norm = nn.GroupNorm(2, channels)
        self.up = nn.Sequential(nn.Upsample(scale_factor=2), nn.Conv2d(channels, channels, 3, padding=1))
        self.out = zero_module(nn.Conv2d(channels, 2, 1))
        betas = th.linspace(0.02, 0.3, steps, dtype=th.float64)
        self.register_buffer("alphas_cumprod", th.cumprod(1.0 - betas, dim=0).to(th.float32))

    def forward(self, x, t):
        scale, shift = self.time(timestep_embedding(t, 4))[..., None, None].chunk(2, dim=1)
        h = self.norm(self.down(x)) * (1 + scale) + shift
        return self.out(self.up(F.silu(h)))


def build():
    return Denoiser()


def make_batch(random):
    return random.uniform(-1, 1, (3, 2, 4, 4)), random.randint(1, 10, 3), random.randn(3, 2, 4, 4)


def train(model, batches):
    average = deepcopy(model).eval().requires_grad_(False)
    optimizer = th.optim.Adam(model.parameters(), lr=0.02, eps=1e-5)
    for x0, t, noise in batches:
        kept = extract(model.alphas_cumprod, t, x0)
        predicted = model(kept.sqrt() * x0 + (1 - kept).sqrt() * noise, t)
        loss = ((noise - predicted) ** 2).mean(dim=list(range(1, x0.ndim))).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        for slow, fast in zip(average.parameters(), model.parameters(), strict=True):
            slow.detach().mul_(0.75).add_(fast.detach(), alpha=0.25)
        yield {"predicted": predicted, "loss": loss, "average": average.state_dict()}


def predict(model, x0, t, x):
    for step in (9, 4):
        t = th.full((len(x),), step, dtype=th.long)
        kept, before = extract(model.alphas_cumprod, t, x), extract(model.alphas_cumprod, t - 4, x)
        noise = model(x, t)
        start = ((x - (1 - kept).sqrt() * noise) / kept.sqrt()).clamp_(-1.0, 1.0)
        x = before.sqrt() * start + (1 - before).sqrt() * noise
    return x
