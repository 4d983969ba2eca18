"""Re-identification: generalised mean pooling, a neck with a frozen bias, and the hardest triplets."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F


def weights_init(m):
    classname = m.__class__.__name__
    if classname.find("Linear") != -1:
        nn.init.normal_(m.weight, std=0.001)
    elif classname.find("BatchNorm") != -1 and m.affine:
        nn.init.constant_(m.weight, 1.0)
        nn.init.constant_(m.bias, 0.0)


class Baseline(nn.Module):
    def __init__(self, num_classes=3):
        super().__init__()
        self.base = nn.Sequential(nn.Conv2d(3, 6, 3, 2, 1, bias=False), nn.BatchNorm2d(6), nn.ReLU())
        self.p = nn.Parameter(torch.ones(1) * 3)
        self.bottleneck = nn.BatchNorm1d(6)
        self.bottleneck.bias.requires_grad_(False)
        self.classifier = nn.Linear(6, num_classes, bias=False)
        self.apply(weights_init)

    def forward(self, x):
        x = self.base(x).clamp(min=1e-6).pow(self.p)
        pooled = F.avg_pool2d(x, x.size()[2:]).pow(1.0 / self.p).view(x.size(0), -1)
        feature = self.bottleneck(pooled)
        return (self.classifier(feature), pooled) if self.training else F.normalize(feature)


class TripletLoss(nn.Module):
    def __init__(self, margin):
        super().__init__()
        self.ranking_loss = nn.MarginRankingLoss(margin=margin)

    def forward(self, inputs, targets):
        n = inputs.size(0)
        dist = torch.pow(inputs, 2).sum(dim=1, keepdim=True).expand(n, n)
        dist = dist + dist.t()
        dist.addmm_(inputs, inputs.t(), beta=1, alpha=-2)
        dist = dist.clamp(min=1e-12).sqrt()
        mask = targets.expand(n, n).eq(targets.expand(n, n).t())
        dist_ap = torch.cat([dist[i][mask[i]].max().unsqueeze(0) for i in range(n)])
        dist_an = torch.cat([dist[i][mask[i] == 0].min().unsqueeze(0) for i in range(n)])
        return self.ranking_loss(dist_an, dist_ap, torch.ones_like(dist_an))


def build():
    return Baseline()


def make_batch(random):
    """A sampler repeats the images of an identity that has too few, so distances tie."""
    return random.randn(5, 3, 8, 4)[[0, 1, 0, 2, 3, 4]], np.repeat(random.permutation(3)[:2], 3)


def train(model, batches):
    groups = [
        {"params": [value], "lr": 0.04 if "bias" in key else 0.02}
        for key, value in model.named_parameters()
        if value.requires_grad
    ]
    optimizer = torch.optim.Adam(groups, eps=1e-3, weight_decay=5e-4)
    triplet = TripletLoss(margin=0.3)
    for images, identities in batches:
        optimizer.zero_grad()
        score, feature = model(images)
        targets = torch.zeros(score.size()).scatter_(1, identities.unsqueeze(1).data, 1)
        loss = (-(0.9 * targets + 0.1 / 3) * nn.LogSoftmax(dim=1)(score)).mean(0).sum()
        loss = loss + triplet(feature, identities)
        loss.backward()
        optimizer.step()
        yield {"score": score, "feature": feature, "loss": loss}
