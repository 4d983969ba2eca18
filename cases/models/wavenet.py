"""Speech: gated causal convolutions under weight normalisation, which is removed for inference."""

import torch
import torch.nn.functional as F
from torch.nn import Conv1d, ModuleList
from torch.nn.utils import remove_weight_norm, weight_norm


class WaveNet(torch.nn.Module):
    def __init__(self, channels=4, dilations=(1, 2)):
        super().__init__()
        self.start = Conv1d(1, channels, 1)
        self.gates, self.mixers = ModuleList(), ModuleList()
        for dilation in dilations:
            self.gates += [weight_norm(Conv1d(channels, 2 * channels, 2, dilation=dilation))]
            self.mixers.append(Conv1d(channels, 2 * channels, 1))
        self.end = torch.nn.ConvTranspose1d(channels, 1, 4, stride=2, padding=1)

    def forward(self, audio):
        x, skips = self.start(audio.unsqueeze(1)), 0
        for gate, mixer in zip(self.gates, self.mixers, strict=True):
            a, b = torch.chunk(gate(F.pad(x, (gate.dilation[0], 0))), 2, dim=1)
            residual, skip = mixer(torch.tanh(a) * torch.sigmoid(b)).chunk(2, dim=1)
            x = (x + residual) * 0.5**0.5
            skips = skips + skip
        return self.end(F.leaky_relu(skips, 0.1)).squeeze(1)


def build():
    return WaveNet()


def make_batch(random):
    return random.uniform(-1, 1, (2, 6)), random.uniform(-1, 1, (2, 12))


def train(model, batches):
    optimizer = torch.optim.AdamW(model.parameters(), 0.01, betas=[0.8, 0.99], eps=1e-5)
    for coarse, fine in batches:
        audio = model(coarse)
        frames = [wave.unfold(-1, 4, 2).square().mean(-1).add(0.01).log() for wave in (audio, fine)]
        loss = F.l1_loss(audio, fine) + 0.1 * F.mse_loss(*frames)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield {"audio": audio, "loss": loss}


def predict(model, coarse, fine):
    for gate in model.gates:
        remove_weight_norm(gate)
    return model(coarse), sorted(model.state_dict())
