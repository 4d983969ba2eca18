"""Language: a two-way LSTM on packed sequences, and a decoder that attends to it a word at a time."""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Seq2Seq(nn.Module):
    def __init__(self, vocab=9, size=4):
        super().__init__()
        self.embedding = nn.Embedding(vocab, size, padding_idx=0)
        self.encoder = nn.LSTM(size, size, batch_first=True, bidirectional=True)
        self.decoder = nn.GRUCell(size, 2 * size)
        self.out = nn.Linear(4 * size, vocab)
        for name, param in self.encoder.named_parameters():
            if "bias_ih" in name:
                param.data[size : 2 * size].fill_(1.0)

    def forward(self, source, lengths, target):
        self.encoder.flatten_parameters()
        packed = pack_padded_sequence(self.embedding(source), lengths.cpu(), True, enforce_sorted=False)
        packed, (hidden, _) = self.encoder(packed)
        memory, _ = pad_packed_sequence(packed, batch_first=True)
        state = torch.cat((hidden[-2], hidden[-1]), dim=1)
        outputs = memory.new_zeros(target.size(1), target.size(0), self.out.out_features)
        for t in range(target.size(1)):
            state = self.decoder(self.embedding(target[:, t]), state)
            energy = torch.bmm(memory, state.unsqueeze(2)).squeeze(2)
            energy.data.masked_fill_(source == 0, -float("inf"))
            context = F.softmax(energy, dim=1).unsqueeze(1).bmm(memory).squeeze(1)
            outputs[t] = F.log_softmax(self.out(torch.cat([state, context], 1)), dim=1)
        return outputs


def build():
    return Seq2Seq()


def make_batch(random):
    lengths = np.array([2, 4, 3])
    source = random.randint(1, 9, (3, 4)) * (np.arange(4) < lengths[:, None])
    return source, lengths, random.randint(0, 9, (3, 3))


def train(model, batches):
    optimizer = torch.optim.Adadelta(model.parameters(), lr=1.0, rho=0.95, eps=1e-4)
    criterion = nn.NLLLoss(ignore_index=0)
    for source, lengths, target in batches:
        optimizer.zero_grad()
        outputs = model(source, lengths, target[:, :-1])
        loss = criterion(outputs.view(-1, outputs.shape[-1]), target[:, 1:].t().reshape(-1))
        loss.backward()
        nn.utils.clip_grad_value_(model.parameters(), 0.1)
        optimizer.step()
        yield {"outputs": outputs, "loss": loss}


def predict(model, source, lengths, target):
    return model(source, lengths, target[:, :-1])
