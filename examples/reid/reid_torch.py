"""A small re-identification model in PyTorch: an embedding, a classifier and a batch-hard triplet loss."""

import torch
import torch.nn.functional as F
from torch import nn

IDENTITIES, WIDTH = 4, 16


class Backbone(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(3, 8, 3, padding=1, bias=False)
        self.norm1 = nn.BatchNorm2d(8, momentum=0.1)
        self.conv2 = nn.Conv2d(8, WIDTH, 3, stride=2, padding=1)

    def forward(self, images):
        x = F.relu(self.norm1(self.conv1(images)))
        x = F.avg_pool2d(x, 3, stride=2, padding=1)
        return F.relu(self.conv2(x)).mean((2, 3))


class Embedding(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(WIDTH, WIDTH))

    def forward(self, features):
        return F.linear(features, self.weight)


class TripletLoss(nn.Module):
    def forward(self, embeddings, labels):
        distances = ((embeddings[:, None] - embeddings[None]) ** 2).sum(2)
        same = (labels[:, None] == labels[None]).to(distances.dtype)
        hardest_positive = (distances * same).max(1)[0]
        hardest_negative = (distances + 1000 * same).min(1)[0]
        return F.relu(hardest_positive - hardest_negative + 0.3).mean()


class Reid(nn.Module):
    def __init__(self):
        super().__init__()
        self.backbone = Backbone()
        self.embedding = Embedding()
        self.classifier = nn.Linear(WIDTH, IDENTITIES)
        self.triplet = TripletLoss()

    def forward(self, images, labels):
        embeddings = self.embedding(self.backbone(images))
        loss = F.cross_entropy(self.classifier(embeddings), labels) + self.triplet(embeddings, labels)
        return embeddings, loss


def sgd():
    model = Reid()
    return model, torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=5e-4)


def adam():
    model = Reid()
    return model, torch.optim.Adam(model.parameters(), lr=1e-3)


def adamw():
    model = Reid()
    return model, torch.optim.AdamW(model.parameters(), lr=1e-3)
