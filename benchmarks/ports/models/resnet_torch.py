"""A residual network for retrieval, with a frozen stem and generalised-mean pooling."""

import torch
import torch.nn.functional as F
from torch import nn


class ConvNormDropout(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1)
        self.norm = nn.BatchNorm2d(channels)
        self.drop = nn.Dropout2d(0.1)

    def forward(self, x):
        return F.relu(x + self.drop(self.norm(self.conv(x))))


class GeM(nn.Module):
    def forward(self, x):
        return x.clamp(min=1e-6).pow(3.0).mean((2, 3)).pow(1 / 3)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 12, 7, stride=2, padding=3, bias=False)
        self.stem.weight.requires_grad = False
        self.first = ConvNormDropout(12)
        self.second = ConvNormDropout(12)
        self.pool = GeM()
        self.classifier = nn.Linear(12, 10)

    def forward(self, images, labels):
        x = F.max_pool2d(F.relu(self.stem(images)), 3, 2, 1)
        x = F.avg_pool2d(self.first(x), 3, 2, 1)
        x = F.interpolate(self.second(x), scale_factor=2, mode="bilinear")
        logits = self.classifier(self.pool(x))
        return logits, F.cross_entropy(logits, labels)


def sgd():
    model = Net()
    optimizer = torch.optim.SGD(model.parameters(), 0.05, momentum=0.9, weight_decay=1e-4, nesterov=True)
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [300, 600])
    return dict(model=model, optimizer=optimizer, scheduler=scheduler, total_steps=900)


def two_groups():
    model = Net()
    groups = [dict(params=[*model.first.parameters(), *model.second.parameters()], lr=0.005)]
    optimizer = torch.optim.SGD([*groups, dict(params=model.classifier.parameters())], 0.05, momentum=0.9)
    return model, optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 500)


def frozen_norms():
    model = Net()
    model.first.norm.eval()
    return model, torch.optim.Adam(model.parameters(), 1e-3, weight_decay=1e-2)
