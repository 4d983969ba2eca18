"""The two models as people write them in PyTorch. Each function gives a training step."""

import torch
import torch.nn.functional as F
from batches import HEADS, IMAGES, LABELS, LENGTH, TOKENS, WIDTH
from torch import nn


def conv_norm(inputs, outputs, size, stride=1):
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)]


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        first, second = conv_norm(inputs, outputs, 3, stride), conv_norm(outputs, outputs, 3)
        self.body = nn.Sequential(*first, nn.ReLU(inplace=True), *second)
        self.skip = nn.Sequential(*conv_norm(inputs, outputs, 1, stride)) if stride > 1 else nn.Identity()

    def forward(self, x):
        out = self.body(x)
        out += self.skip(x)
        return F.relu(out, inplace=True)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.register_buffer("past", torch.ones(LENGTH, LENGTH).tril())

    def forward(self, x):
        parts = self.qkv(self.first(x)).split(WIDTH, dim=2)
        q, k, v = (part.view(len(x), LENGTH, HEADS, -1).transpose(1, 2) for part in parts)
        scores = (q @ k.transpose(-2, -1) * 0.125).masked_fill(self.past == 0, float("-inf"))
        x = x + self.out((scores.softmax(-1) @ v).transpose(1, 2).contiguous().view(x.shape))
        return x + self.mlp(self.second(x))


def stepping(optimizer, loss_of):
    def step():
        optimizer.zero_grad()
        loss = loss_of()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def resnet18():
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = [*conv_norm(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)]
    model = nn.Sequential(*stem, *map(Residual, widths, widths[1:]), *head)
    images, labels = torch.tensor(IMAGES), torch.tensor(LABELS)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, weight_decay=1e-4)
    return stepping(optimizer, lambda: F.cross_entropy(model(images), labels))


def gpt2_block():
    model, x = Block(), torch.tensor(TOKENS)
    return stepping(torch.optim.AdamW(model.parameters(), 1e-4), lambda: F.mse_loss(model(x), x))
