"""The port of gpt_torch.py. Its head is tied Paddle's way, and its results come in another order."""

import dataclasses
import itertools

import paddle
import paddle.nn.functional as F
from paddle import nn

WORDS, WIDTH, HEADS, LENGTH = 500, 32, 4, 16


@dataclasses.dataclass
class Prediction:
    hidden: paddle.Tensor
    logits: paddle.Tensor


class Block(nn.Layer):
    def __init__(self):
        super().__init__()
        self.ln_1 = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.proj = nn.Linear(WIDTH, WIDTH)
        self.ln_2 = nn.LayerNorm(WIDTH, epsilon=1e-5)
        self.up = nn.Linear(WIDTH, 4 * WIDTH)
        self.down = nn.Linear(4 * WIDTH, WIDTH)
        self.drop = nn.Dropout(0.1)

    def forward(self, x):
        parts = self.qkv(self.ln_1(x)).chunk(3, 2)
        q, k, v = (t.reshape([0, 0, HEADS, -1]).transpose([0, 2, 1, 3]) for t in parts)
        future = paddle.triu(paddle.full([x.shape[1]] * 2, float("-inf")), 1)
        shares = F.softmax(paddle.matmul(q, k, transpose_y=True) / q.shape[-1] ** 0.5 + future)
        mixed = F.dropout(shares, 0.2, training=self.training) @ v
        x = x + self.proj(mixed.transpose([0, 2, 1, 3]).flatten(2))
        return x + self.drop(self.down(F.gelu(self.up(self.ln_2(x)), approximate=True)))


class GPT(nn.Layer):
    def __init__(self):
        super().__init__()
        self.wte = nn.Embedding(WORDS, WIDTH)
        self.wpe = nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.LayerList([Block() for _ in range(2)])
        self.ln_f = nn.LayerNorm(WIDTH)

    def head(self, hidden):
        return paddle.matmul(hidden, self.wte.weight, transpose_y=True)

    def forward(self, tokens):
        x = self.wte(tokens) + self.wpe(paddle.arange(tokens.shape[1]))
        for block in self.blocks:
            x = block(x)
        hidden = self.ln_f(x)
        logits = self.head(hidden) / WIDTH**0.5
        loss = F.cross_entropy(logits[:, :-1].flatten(0, 1), tokens[:, 1:].flatten())
        return {"prediction": Prediction(hidden, logits), "loss": loss}


def plain(rate=1e-3, clip=None):
    model = GPT()
    options = dict(parameters=model.parameters(), weight_decay=0.1, grad_clip=clip)
    return model, paddle.optimizer.AdamW(rate, beta2=0.95, **options)


def whole_step(accumulate=1):
    scheduler = paddle.optimizer.lr.LambdaDecay(1e-3, lambda step: min(1, (step + 1) / 400))
    model, optimizer = plain(scheduler, nn.ClipGradByGlobalNorm(1.0))
    batches = itertools.count(1)

    def update(loss):
        (loss / accumulate).backward()
        if next(batches) % accumulate == 0:
            optimizer.step()
            optimizer.clear_grad()
            scheduler.step()

    return dict(model=model, optimizer=optimizer, scheduler=scheduler, update=update)


def accumulating():
    return whole_step(accumulate=2)
