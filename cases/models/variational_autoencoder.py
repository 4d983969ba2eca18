"""Generative: a variational autoencoder, fed by a `DataLoader`, with a divergence of distributions."""

import torch
from torch import nn, optim
from torch.distributions import Normal, kl_divergence
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset


class Autoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Flatten(), nn.Linear(9, 8), nn.ELU())
        self.fc_mu, self.fc_var = nn.Linear(8, 3), nn.Linear(8, 3)
        self.decoder = nn.Sequential(
            nn.Linear(3, 8), nn.Softplus(), nn.Linear(8, 9), nn.Sigmoid(), nn.Unflatten(1, (1, 3, 3))
        )

    def forward(self, x, eps=0.0):
        h = self.encoder(x)
        mu, std = self.fc_mu(h), self.fc_var(h).mul(0.5).exp_()
        return self.decoder(mu + eps * std), mu, std


def build():
    return Autoencoder()


def make_batch(random):
    return random.rand(4, 1, 3, 3), random.randn(4, 3)


def train(model, batches):
    dataset = TensorDataset(*(torch.cat(column) for column in zip(*batches, strict=True)))
    optimizer = optim.Adam(model.parameters(), lr=1e-2)
    for data, eps in DataLoader(dataset, batch_size=5):
        optimizer.zero_grad()
        reconstruction, mu, std = model(data, eps)
        prior = Normal(torch.zeros_like(mu), torch.ones_like(std))
        divergence = kl_divergence(Normal(mu, std), prior).sum()
        loss = F.binary_cross_entropy(reconstruction, data, reduction="sum") + divergence
        loss.backward()
        optimizer.step()
        yield {"reconstruction": reconstruction, "divergence": divergence, "loss": loss}
