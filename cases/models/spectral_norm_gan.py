"""GAN: transposed convolutions against a spectrally normalised discriminator, with a hinge loss."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.nn.utils import spectral_norm


class Discriminator(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = spectral_norm(nn.Conv2d(2, 4, 4, 2, 1))
        self.embed = nn.Embedding(3, 4)
        self.linear = nn.Linear(4, 1, bias=False)

    def forward(self, x, y):
        h = torch.sum(F.leaky_relu(self.conv(x), 0.2), dim=(2, 3))
        return self.linear(h).view(-1) + torch.sum(self.embed(y) * h, 1)


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.netG = nn.Sequential(
            nn.ConvTranspose2d(3, 4, 2, 1, 0, bias=False),
            nn.BatchNorm2d(4),
            nn.ReLU(True),
            nn.ConvTranspose2d(4, 2, 4, 2, 1, bias=False),
            nn.Tanh(),
        )
        self.netD = Discriminator()

    def forward(self, z):
        return self.netG(z[:, :, None, None])


def build():
    return Pair()


def make_batch(random):
    return random.randn(4, 3), random.uniform(-1, 1, (4, 2, 4, 4)), random.randint(0, 3, 4)


def train(model, batches):
    netG, netD = model.netG, model.netD
    optimizerD = torch.optim.Adam(netD.parameters(), lr=0.02, betas=(0.5, 0.999), eps=1e-3)
    optimizerG = torch.optim.Adam(netG.parameters(), lr=0.01, betas=(0.5, 0.999), eps=1e-4)
    for z, real, labels in batches:
        netD.zero_grad()
        errD_real = F.relu(1.0 - netD(real, labels)).mean()
        errD_real.backward()
        fake = model(z)
        errD_fake = F.relu(1.0 + netD(fake.detach(), labels)).mean()
        errD_fake.backward()
        optimizerD.step()

        netG.zero_grad()
        errG = -netD(fake, labels).mean()
        errG.backward()
        optimizerG.step()
        yield {"fake": fake, "errD": errD_real + errD_fake, "errG": errG}
