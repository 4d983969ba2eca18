"""Generative: a quantised autoencoder, with a gradient of its own and a codebook of running means."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.autograd import Function


class NearestCode(Function):
    @staticmethod
    def forward(ctx, inputs, codebook):
        distances = inputs.pow(2).sum(1, keepdim=True) - 2 * inputs @ codebook.t() + codebook.pow(2).sum(1)
        indices = torch.argmin(distances, dim=1)
        ctx.mark_non_differentiable(indices)
        ctx.save_for_backward(inputs)
        return codebook.index_select(0, indices), indices

    @staticmethod
    def backward(ctx, grad_output, grad_indices):
        (inputs,) = ctx.saved_tensors
        grad_inputs = grad_output.clone()
        grad_inputs[inputs.abs() > 1] = 0
        return grad_inputs, None


class Quantiser(nn.Module):
    def __init__(self, codes=5, dim=3, decay=0.8):
        super().__init__()
        self.decay = decay
        self.register_buffer("codebook", torch.empty(codes, dim).uniform_(-1, 1))
        self.register_buffer("cluster_size", torch.ones(codes))

    def forward(self, z):
        flat = z.movedim(1, -1).reshape(-1, z.size(1))
        quantised, indices = NearestCode.apply(flat, self.codebook)
        if self.training:
            one_hot = F.one_hot(indices, len(self.codebook)).type(flat.dtype)
            total = self.codebook * self.cluster_size.unsqueeze(1)
            self.cluster_size.data.mul_(self.decay).add_(one_hot.sum(0), alpha=1 - self.decay)
            total = torch.lerp(total, one_hot.t() @ flat.detach(), 1 - self.decay)
            self.codebook.data.copy_(total / self.cluster_size.unsqueeze(1))
        commitment = F.mse_loss(flat, quantised.detach())
        return quantised.view(len(z), *z.shape[2:], -1).permute(0, 3, 1, 2), commitment, indices


class QuantisedAutoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Conv2d(2, 3, 4, stride=2, padding=1)
        self.quantiser = Quantiser()
        self.decoder = nn.ConvTranspose2d(3, 2, 4, stride=2, padding=1)

    def forward(self, x):
        quantised, commitment, indices = self.quantiser(self.encoder(x))
        return self.decoder(quantised), commitment, indices


def build():
    return QuantisedAutoencoder()


def make_batch(random):
    return (random.randn(2, 2, 4, 4),)


def train(model, batches):
    optimizer = torch.optim.Adamax(model.parameters(), lr=0.02, eps=1e-5)
    for (images,) in batches:
        optimizer.zero_grad()
        reconstruction, commitment, indices = model(images)
        F.mse_loss(reconstruction, images).backward(retain_graph=True)
        (0.25 * commitment).backward()
        optimizer.step()
        yield {"reconstruction": reconstruction, "commitment": commitment, "indices": indices}
