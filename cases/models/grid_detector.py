"""Detection: one box for each cell of a grid, with targets written by index and an overlap loss."""

import torch
import torch.nn as nn


class Conv(nn.Module):
    def __init__(self, c1, c2, s):
        super().__init__()
        self.conv = nn.Conv2d(c1, c2, 3, s, 1, bias=False)
        self.bn = nn.BatchNorm2d(c2)
        self.act = nn.LeakyReLU(0.1, inplace=True)

    def forward(self, x):
        return self.act(self.bn(self.conv(x)))


class Detector(nn.Module):
    def __init__(self, nc=2):
        super().__init__()
        self.backbone = nn.Sequential(Conv(3, 4, 2), Conv(4, 4, 1))
        self.head = nn.Conv2d(4, 5 + nc, 1)
        self.register_buffer("anchor", torch.tensor([1.5, 2.0]))
        self.head.bias.data[4] = -2.0

    def forward(self, x):
        p = self.head(self.backbone(x)).permute(0, 2, 3, 1).contiguous()
        if self.training:
            return p
        ny, nx = p.shape[1:3]
        yv, xv = torch.meshgrid(torch.arange(ny), torch.arange(nx), indexing="ij")
        y = p.sigmoid()
        y[..., 0:2] = y[..., 0:2] + torch.stack((xv, yv), 2).to(y)
        y[..., 2:4] = p[..., 2:4].exp() * self.anchor
        return y.view(len(x), -1, y.size(-1))


def overlap(box1, box2, eps=1e-7):
    (xy1, wh1), (xy2, wh2) = box1.chunk(2, 1), box2.chunk(2, 1)
    sides = torch.min(xy1 + wh1 / 2, xy2 + wh2 / 2) - torch.max(xy1 - wh1 / 2, xy2 - wh2 / 2)
    inter = sides.clamp(0).prod(1)
    return inter / (wh1.prod(1) + wh2.prod(1) - inter + eps)


def build():
    return Detector()


def make_batch(random):
    boxes = random.uniform(0.1, 0.9, (3, 4))
    return random.randn(3, 3, 8, 8), random.permutation(3), random.randint(0, 2, 3), boxes


def train(model, batches):
    bce = nn.BCEWithLogitsLoss(pos_weight=torch.tensor([1.5]))
    optimizer = torch.optim.SGD(model.backbone.parameters(), lr=0.05, momentum=0.937)
    optimizer.add_param_group({"params": model.head.parameters(), "weight_decay": 0.01})
    for images, b, classes, boxes in batches:
        p = model(images)
        boxes = boxes * p.shape[1]
        cell = boxes[:, :2].long()
        gi, gj = cell.T
        ps = p[b, gj, gi]
        pbox = torch.cat((ps[:, :2].sigmoid(), ps[:, 2:4].exp() * model.anchor), 1)
        iou = overlap(pbox, torch.cat((boxes[:, :2] - cell, boxes[:, 2:]), 1))
        tobj = torch.zeros_like(p[..., 0])
        tobj[b, gj, gi] = iou.detach().clamp(0).type(tobj.dtype)
        tcls = torch.full_like(ps[:, 5:], 0.05)
        tcls[range(len(b)), classes] = 0.95
        loss = torch.zeros(1)
        loss += (1.0 - iou).mean() + bce(p[..., 4], tobj) + bce(ps[:, 5:], tcls)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield {"prediction": p, "iou": iou, "loss": loss}
