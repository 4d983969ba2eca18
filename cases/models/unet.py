"""Segmentation: a U-Net on an odd size, with ignored pixels, class weights and a Dice loss."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch import optim


def block(in_channels, out_channels):
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, kernel_size=3, padding="same", bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True),
    )


class UNet(nn.Module):
    def __init__(self, n_classes=3):
        super().__init__()
        self.inc = block(3, 4)
        self.down = nn.Sequential(nn.MaxPool2d(2), block(4, 6))
        self.up = nn.ConvTranspose2d(6, 4, kernel_size=2, stride=2)
        self.merge = block(8, 4)
        self.outc = nn.Conv2d(4, n_classes, kernel_size=1)

    def forward(self, x):
        skip = self.inc(x)
        x = self.up(self.down(skip))
        dy, dx = skip.size()[2] - x.size()[2], skip.size()[3] - x.size()[3]
        x = F.pad(x, [dx // 2, dx - dx // 2, dy // 2, dy - dy // 2])
        logits = self.outc(self.merge(torch.cat([skip, x], dim=1)))
        return F.interpolate(logits, size=(8, 8), mode="bilinear", align_corners=False)


def dice_loss(logits, masks):
    valid = (masks != 255).unsqueeze(1)
    target = torch.zeros_like(logits).scatter_(1, masks.unsqueeze(1) * valid, 1) * valid
    probabilities = F.softmax(logits, dim=1) * valid
    inter = (probabilities * target).sum(dim=(0, 2, 3))
    return 1 - ((2 * inter + 1) / ((probabilities + target).sum(dim=(0, 2, 3)) + 1)).mean()


def build():
    return UNet()


def make_batch(random):
    return random.randn(2, 3, 5, 5), random.choice([0, 1, 2, 255], (2, 8, 8))


def train(model, batches):
    criterion = nn.CrossEntropyLoss(weight=torch.tensor([0.5, 1.0, 2.0]), ignore_index=255)
    optimizer = optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    scheduler = optim.lr_scheduler.PolynomialLR(optimizer, total_iters=5, power=0.9)
    for images, masks in batches:
        logits = model(images)
        loss = criterion(logits, masks) + dice_loss(logits, masks)
        optimizer.zero_grad(set_to_none=True)
        loss.backward()
        optimizer.step()
        scheduler.step()
        yield {"logits": logits, "loss": loss}


def predict(model, images, masks):
    logits = model(images)
    return logits, logits.argmax(dim=1)
