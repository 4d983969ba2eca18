"""GAN: a convolutional critic with a gradient penalty, which needs the gradient of a gradient."""

import torch
import torch.autograd as autograd
import torch.nn as nn
from torch.autograd import Variable


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.generator = nn.Sequential(nn.Linear(3, 8), nn.ReLU(True), nn.Linear(8, 32), nn.Tanh())
        self.critic = nn.Sequential(
            nn.Conv2d(2, 4, 3, 2, 1),
            nn.LeakyReLU(0.2, inplace=True),
            nn.Flatten(),
            nn.Linear(16, 6),
            nn.LayerNorm(6),
            nn.Tanh(),
            nn.Linear(6, 1, bias=False),
        )

    def forward(self, z):
        return self.generator(z).view(-1, 2, 4, 4)


def gradient_penalty(critic, real, fake, alpha):
    mixed = Variable(alpha * real + (1 - alpha) * fake, requires_grad=True)
    scores = critic(mixed)
    gradients = autograd.grad(
        outputs=scores,
        inputs=mixed,
        grad_outputs=torch.ones(scores.size()),
        create_graph=True,
        retain_graph=True,
        only_inputs=True,
    )[0]
    return ((gradients.view(gradients.size(0), -1).norm(2, dim=1) - 1) ** 2).mean()


def build():
    return Pair()


def make_batch(random):
    return random.randn(4, 3), random.uniform(-1, 1, (4, 2, 4, 4)), random.rand(4, 1, 1, 1)


def train(model, batches):
    optimizer_d = torch.optim.Adam(model.critic.parameters(), lr=0.01, betas=(0.0, 0.9), eps=1e-3)
    optimizer_g = torch.optim.Adam(model.generator.parameters(), lr=0.01, betas=(0.0, 0.9), eps=1e-3)
    for z, real, alpha in batches:
        model.critic.requires_grad_(True)
        optimizer_d.zero_grad()
        fake = model(z)
        penalty = gradient_penalty(model.critic, real.data, fake.data, alpha)
        loss_d = torch.mean(model.critic(fake.detach())) - torch.mean(model.critic(real)) + 10 * penalty
        loss_d.backward()
        optimizer_d.step()

        model.critic.requires_grad_(False)
        optimizer_g.zero_grad()
        loss_g = -torch.mean(model.critic(fake))
        loss_g.backward()
        optimizer_g.step()
        yield {"fake": fake, "penalty": penalty, "loss_d": loss_d, "loss_g": loss_g}
