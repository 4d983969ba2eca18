"""The two models in Jittor's own words."""

import jittor as jt
from batches import FUTURE, HEADS, IMAGES, LABELS, LENGTH, TOKENS, WIDTH
from jittor import nn
from jittor.models import resnet


class Block(nn.Module):
    def __init__(self):
        self.first, self.second = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self._future = jt.array(FUTURE).stop_grad()

    def execute(self, x):
        parts = self.qkv(self.first(x)).split(WIDTH, dim=2)
        q, k, v = (part.reshape(len(x), LENGTH, HEADS, -1).transpose(0, 2, 1, 3) for part in parts)
        weights = nn.softmax(nn.bmm_transpose(q, k) * 0.125 + self._future, -1)
        x = x + self.out((weights @ v).transpose(0, 2, 1, 3).reshape(x.shape))
        return x + self.mlp(self.second(x))


def stepping(optimizer, loss_of):
    def step():
        loss = loss_of()
        optimizer.step(loss)
        jt.sync_all()
        return loss.item()

    return step


def resnet18():
    model, images, labels = resnet.Resnet18(), jt.array(IMAGES), jt.array(LABELS)
    optimizer = jt.optim.SGD(model.parameters(), 0.01, momentum=0.9, weight_decay=1e-4)
    return stepping(optimizer, lambda: nn.cross_entropy_loss(model(images), labels))


def gpt2_block():
    model, x = Block(), jt.array(TOKENS)
    optimizer = jt.optim.AdamW(model.parameters(), 1e-4, weight_decay=0.01)
    return stepping(optimizer, lambda: nn.mse_loss(model(x), x))
