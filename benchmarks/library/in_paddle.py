"""The two models in Paddle's own words."""

import paddle
import paddle.nn.functional as F
from batches import FUTURE, HEADS, IMAGES, LABELS, LENGTH, TOKENS, WIDTH
from paddle import nn


class Block(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.future = paddle.to_tensor(FUTURE)

    def forward(self, x):
        parts = self.qkv(self.first(x)).split(3, axis=2)
        q, k, v = (part.reshape([len(x), LENGTH, HEADS, -1]).transpose([0, 2, 1, 3]) for part in parts)
        weights = F.softmax(paddle.matmul(q, k, transpose_y=True) * 0.125 + self.future)
        x = x + self.out((weights @ v).transpose([0, 2, 1, 3]).reshape(x.shape))
        return x + self.mlp(self.second(x))


def stepping(optimizer, loss_of):
    def step():
        optimizer.clear_grad()
        loss = loss_of()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def resnet18():
    model, images, labels = paddle.vision.resnet18(), paddle.to_tensor(IMAGES), paddle.to_tensor(LABELS)
    optimizer = paddle.optimizer.Momentum(0.01, 0.9, model.parameters(), weight_decay=1e-4)
    return stepping(optimizer, lambda: F.cross_entropy(model(images), labels))


def gpt2_block():
    model, x = Block(), paddle.to_tensor(TOKENS)
    optimizer = paddle.optimizer.AdamW(1e-4, parameters=model.parameters())
    return stepping(optimizer, lambda: F.mse_loss(model(x), x))
