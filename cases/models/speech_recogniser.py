"""Speech: a convolution and a GRU over frames, trained with connectionist temporal classification."""

import numpy as np
import torch
import torch.nn as nn


class Recogniser(nn.Module):
    def __init__(self, n_mels=4, hidden=6, n_class=5):
        super().__init__()
        self.conv = nn.Sequential(
            nn.Conv1d(n_mels, hidden, 3, stride=2, padding=1, bias=False),
            nn.BatchNorm1d(hidden),
            nn.Hardtanh(0, 20, inplace=True),
        )
        self.rnn = nn.GRU(hidden, hidden, num_layers=2)
        self.fc = nn.Linear(hidden, n_class)

    def output_lengths(self, lengths):
        conv = self.conv[0]
        reach = lengths + 2 * conv.padding[0] - conv.dilation[0] * (conv.kernel_size[0] - 1) - 1
        return torch.div(reach, conv.stride[0], rounding_mode="floor") + 1

    def forward(self, spectrogram):
        x = self.conv(torch.log1p(spectrogram)).permute(2, 0, 1)
        h0 = torch.zeros(self.rnn.num_layers, x.size(1), self.rnn.hidden_size).to(x.device)
        x, _ = self.rnn(x, h0)
        return self.fc(x).log_softmax(2)


def build():
    return Recogniser()


def make_batch(random):
    return 4 * random.rand(3, 4, 8), np.array([8, 7, 5]), random.randint(1, 5, (3, 2)), np.array([2, 2, 1])


def train(model, batches):
    criterion = nn.CTCLoss(blank=0, zero_infinity=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, nesterov=True)
    for spectrogram, lengths, text, text_lengths in batches:
        log_probs = model(spectrogram)
        loss = criterion(log_probs, text, model.output_lengths(lengths), text_lengths)
        assert not torch.isnan(loss).any()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), max_norm=1)
        optimizer.step()
        yield {"log_probs": log_probs, "loss": loss}
