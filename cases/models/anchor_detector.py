"""Detection: a feature pyramid with one head for all levels, matched anchors and a focal loss."""

import math

import torch
import torch.nn.functional as F
from torch import nn


class FrozenBatchNorm2d(nn.Module):
    def __init__(self, n):
        super().__init__()
        self.register_buffer("running_mean", torch.linspace(-0.2, 0.3, n))
        self.register_buffer("running_var", torch.full((n,), 0.8))

    def forward(self, x):
        scale = (self.running_var + 1e-5).rsqrt().reshape(1, -1, 1, 1)
        return (x - self.running_mean[None, :, None, None]) * scale


class Pyramid(nn.Module):
    def __init__(self):
        super().__init__()
        self.stages = nn.ModuleDict()
        for name, width in (("c1", 3), ("c2", 4)):
            self.stages[name] = nn.Sequential(nn.Conv2d(width, 4, 3, 2, 1), FrozenBatchNorm2d(4), nn.ReLU())
        self.head = nn.Conv2d(4, 3, 3, padding=1)
        nn.init.constant_(self.head.bias, -math.log(3))
        centres = [
            [x + 0.5, y + 0.5] for step in (2, 4) for y in range(0, 8, step) for x in range(0, 8, step)
        ]
        self.register_buffer("anchors", torch.tensor(centres), persistent=False)

    def forward(self, x):
        levels = []
        for stage in self.stages.values():
            x = stage(x)
            levels.append(x)
        levels[0] = levels[0] + F.interpolate(levels[1], size=levels[0].shape[-2:], mode="nearest")
        out = torch.cat([self.head(level).flatten(2).transpose(1, 2) for level in levels], dim=1)
        logits, offsets = out.split([1, 2], dim=-1)
        return {"logits": logits.squeeze(-1), "offsets": offsets}


def focal_loss(inputs, targets, alpha=0.25, gamma=2):
    p = torch.sigmoid(inputs)
    ce = F.binary_cross_entropy_with_logits(inputs, targets, reduction="none")
    p_t = p * targets + (1 - p) * (1 - targets)
    return (torch.where(targets > 0, alpha, 1 - alpha) * ce * (1 - p_t) ** gamma).sum()


def build():
    return Pyramid()


def make_batch(random):
    return random.randn(2, 3, 8, 8), random.uniform(1, 7, (2, 2, 2))


def train(model, batches):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, weight_decay=1e-4)
    warmup = torch.optim.lr_scheduler.LinearLR(optimizer, start_factor=0.5, total_iters=2)
    for images, objects in batches:
        out = model(images)
        losses = []
        for logits, offsets, points in zip(out["logits"], out["offsets"], objects, strict=True):
            distance, nearest = (model.anchors[:, None] - points[None]).norm(dim=-1).min(dim=1)
            positive = distance < 2
            wanted = (points[nearest] - model.anchors)[positive]
            located = F.smooth_l1_loss(offsets[positive], wanted, beta=0.5, reduction="sum")
            losses.append((focal_loss(logits, positive.float()) + located) / positive.sum().clamp(min=1))
        loss = torch.stack(losses).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        warmup.step()
        yield {**out, "loss": loss}


def predict(model, images, objects):
    out = model(images)
    scores, best = out["logits"].sigmoid().topk(3, dim=1)
    return scores, (out["offsets"] + model.anchors).gather(1, best.unsqueeze(-1).expand(-1, -1, 2))
