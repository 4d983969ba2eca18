"""Vision: inverted residuals with depthwise convolutions and squeeze-excitation, built from a table."""

from collections import OrderedDict

import torch
import torch.nn.functional as F
from torch import nn


class ConvNormActivation(nn.Sequential):
    def __init__(self, inp, oup, kernel=3, stride=1, groups=1, activation=None):
        layers = OrderedDict(
            conv=nn.Conv2d(inp, oup, kernel, stride, (kernel - 1) // 2, groups=groups, bias=False),
            norm=nn.BatchNorm2d(oup, eps=1e-3, momentum=0.01),
        )
        super().__init__(layers)
        if activation:
            self.add_module("act", getattr(nn, activation)(inplace=True))
        self.out_channels = oup


class SqueezeExcitation(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.reduce = nn.Conv2d(channels, channels // 2, 1)
        self.expand = nn.Conv2d(channels // 2, channels, 1)

    def forward(self, x):
        scale = F.relu(self.reduce(F.adaptive_avg_pool2d(x, 1)))
        return x * F.hardsigmoid(self.expand(scale), inplace=True).expand_as(x)


class InvertedResidual(nn.Module):
    def __init__(self, channels, hidden, activation):
        super().__init__()
        self.block = nn.Sequential(
            ConvNormActivation(channels, hidden, 1, activation=activation),
            ConvNormActivation(hidden, hidden, groups=hidden, activation=activation),
            SqueezeExcitation(hidden),
            ConvNormActivation(hidden, channels, 1),
        )

    def forward(self, x):
        return x + self.block(x)


class MobileNet(nn.Module):
    settings = ((8, "ReLU6"),)

    def __init__(self):
        super().__init__()
        features = [ConvNormActivation(3, 4, stride=2, activation="Hardswish")]
        width = features[0].out_channels
        features.extend(InvertedResidual(width, *row) for row in self.settings)
        self.features = nn.Sequential(*features)
        self.classifier = nn.Sequential(nn.Dropout(0.0, inplace=True), nn.Linear(width, 5))

    def forward(self, x):
        return self.classifier(self.features(x).mean([2, 3]))


def build():
    return MobileNet()


def make_batch(random):
    return random.randn(4, 3, 8, 8), random.randint(0, 5, 4)


def train(model, batches):
    optimizer = torch.optim.RMSprop(model.parameters(), lr=0.01, alpha=0.9, eps=0.03, momentum=0.9)
    scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, gamma=0.9)
    for images, labels in batches:
        model.zero_grad()
        logits = model(images)
        loss = F.cross_entropy(logits, labels, label_smoothing=0.1)
        loss.backward()
        optimizer.step()
        scheduler.step()
        yield {"logits": logits, "loss": loss, "lr": scheduler.get_last_lr()[0]}
