"""The port of encoder_torch.py, in Paddle's stock layers and with names of its own."""

import paddle
import paddle.nn.functional as F
from paddle import nn

WORDS, WIDTH, TAGS = 100, 32, 7


class Attending(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, 4, 64), 2)
        self.tags = nn.Linear(WIDTH, TAGS)

    def forward(self, tokens, tags):
        logits = self.tags(self.encoder(self.embedding(tokens)))
        return F.cross_entropy(logits.flatten(0, 1), tags.flatten(), ignore_index=0)


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, 2, direction="bidirect", dropout=0.3)
        self.tags = nn.Linear(2 * WIDTH, TAGS)

    def forward(self, tokens, tags):
        logits = self.tags(self.lstm(self.embedding(tokens))[0])
        return logits.argmax(-1), F.cross_entropy(logits.flatten(0, 1), tags.flatten())


def attending():
    model = Attending()
    return model, paddle.optimizer.Adam(1e-3, epsilon=1e-6, parameters=model.parameters())


def recurrent():
    model = Recurrent()
    optimizer = paddle.optimizer.SGD(0.1, model.parameters(), grad_clip=nn.ClipGradByGlobalNorm(5.0))

    def update(loss):
        optimizer.clear_grad()
        loss.backward()
        optimizer.step()

    return dict(model=model, optimizer=optimizer, update=update)
