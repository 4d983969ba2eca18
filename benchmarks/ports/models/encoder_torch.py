"""Two sequence taggers of PyTorch's stock layers, whose dropout is left at its default."""

import torch
import torch.nn.functional as F
from torch import nn

WORDS, WIDTH, TAGS = 100, 32, 7


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(WORDS, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, 4, 64, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2)
        self.tags = nn.Linear(WIDTH, TAGS)

    def forward(self, tokens, tags):
        logits = self.tags(self.encoder(self.words(tokens)))
        return F.cross_entropy(logits.flatten(0, 1), tags.flatten(), ignore_index=0)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(WORDS, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, 2, batch_first=True, dropout=0.3, bidirectional=True)
        self.tags = nn.Linear(2 * WIDTH, TAGS)

    def forward(self, tokens, tags):
        logits = self.tags(self.lstm(self.words(tokens))[0])
        return logits.argmax(-1), F.cross_entropy(logits.flatten(0, 1), tags.flatten())


def attending():
    model = Attending()
    return model, torch.optim.Adam(model.parameters(), 1e-3, eps=1e-6)


def recurrent():
    model = Recurrent()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)

    def update(loss):
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()

    return dict(model=model, optimizer=optimizer, update=update)
