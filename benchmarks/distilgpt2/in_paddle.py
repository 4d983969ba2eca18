"""distilgpt2, ported to Paddle."""

import paddle
import paddle.nn.functional as F
from paddle import nn

WORDS, POSITIONS, WIDTH, HEADS, BLOCKS = 50257, 1024, 768, 12, 6


class Conv1D(nn.Layer):
    """The published linear layer, whose weight is (in, out) in PyTorch too."""

    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = self.create_parameter([inputs, outputs])
        self.bias = self.create_parameter([outputs], is_bias=True)

    def forward(self, x):
        return F.linear(x, self.weight, self.bias)


class Attention(nn.Layer):
    def __init__(self):
        super().__init__()
        self.c_attn, self.c_proj = Conv1D(WIDTH, 3 * WIDTH), Conv1D(WIDTH, WIDTH)
        self.resid_dropout = nn.Dropout(0.1)

    def forward(self, x):
        q, k, v = (t.reshape([0, 0, HEADS, -1]).transpose([0, 2, 1, 3]) for t in self.c_attn(x).chunk(3, 2))
        future = paddle.triu(paddle.full([x.shape[1]] * 2, float("-inf")), 1)
        shares = F.softmax(paddle.matmul(q, k, transpose_y=True) / q.shape[-1] ** 0.5 + future)
        mixed = F.dropout(shares, 0.1, training=self.training) @ v
        return self.resid_dropout(self.c_proj(mixed.transpose([0, 2, 1, 3]).flatten(2))), None


class MLP(nn.Layer):
    def __init__(self):
        super().__init__()
        self.c_fc, self.c_proj = Conv1D(WIDTH, 4 * WIDTH), Conv1D(4 * WIDTH, WIDTH)
        self.act, self.dropout = nn.GELU(approximate=True), nn.Dropout(0.1)

    def forward(self, x):
        return self.dropout(self.c_proj(self.act(self.c_fc(x))))


class Block(nn.Layer):
    def __init__(self):
        super().__init__()
        self.ln_1, self.attn = nn.LayerNorm(WIDTH), Attention()
        self.ln_2, self.mlp = nn.LayerNorm(WIDTH), MLP()

    def forward(self, x):
        x = x + self.attn(self.ln_1(x))[0]
        return x + self.mlp(self.ln_2(x))


class GPT2(nn.Layer):
    def __init__(self):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(WORDS, WIDTH), nn.Embedding(POSITIONS, WIDTH)
        self.drop = nn.Dropout(0.1)
        self.h = nn.LayerList([Block() for _ in range(BLOCKS)])
        self.ln_f = nn.LayerNorm(WIDTH)

    def forward(self, tokens):
        x = self.drop(self.wte(tokens) + self.wpe(paddle.arange(tokens.shape[1])[None]))
        for block in self.h:
            x = block(x)
        logits = paddle.matmul(self.ln_f(x), self.wte.weight, transpose_y=True)
        loss = F.cross_entropy(logits[:, :-1].flatten(0, 1), tokens[:, 1:].flatten())
        return {"logits": logits, "loss": loss}


def build():
    model = GPT2()
    return model, paddle.optimizer.AdamW(1e-4, parameters=model.parameters())
