"""The careful Jittor port of reid_torch.py. Each comment marks a place where the literal port is wrong."""

import jittor as jt
from jittor import nn

IDENTITIES, WIDTH = 4, 16


class BatchNorm(nn.BatchNorm):
    """Jittor's running variance is the biased one."""

    def execute(self, x):
        if not self.is_train:
            return super().execute(x)
        centred = x - x.mean((0, 2, 3), keepdims=True)
        unbiased = centred.sqr().sum((0, 2, 3)) / (x.numel() // x.shape[1] - 1)
        variance = (1 - self.momentum) * self.running_var + self.momentum * unbiased
        output = super().execute(x)
        self.running_var.update(variance.stop_grad())
        return output


class Adam(jt.optim.AdamW):
    """Jittor's Adam adds its epsilon before the bias correction; its AdamW adds it after, as PyTorch does."""

    def __init__(self, parameters, lr):
        super().__init__(parameters, lr, weight_decay=0)


class Backbone(nn.Module):
    def __init__(self):
        self.conv1 = nn.Conv2d(3, 8, 3, padding=1, bias=False)
        self.norm1 = BatchNorm(8, momentum=0.1)
        self.conv2 = nn.Conv2d(8, WIDTH, 3, stride=2, padding=1)

    def execute(self, images):
        x = nn.relu(self.norm1(self.conv1(images)))
        x = nn.avg_pool2d(x, 3, stride=2, padding=1)
        return nn.relu(self.conv2(x)).mean((2, 3))


class Embedding(nn.Module):
    def __init__(self):
        self.weight = jt.randn(WIDTH, WIDTH)

    def execute(self, features):
        return nn.linear(features, self.weight)


class TripletLoss(nn.Module):
    def execute(self, embeddings, labels):
        distances = (embeddings[:, None] - embeddings[None]).sqr().sum(2)
        same = (labels[:, None] == labels[None]).float32()
        hardest_positive = (distances * same).max(1)  # values only, with no indices
        hardest_negative = (distances + 1000 * same).min(1)
        return nn.relu(hardest_positive - hardest_negative + 0.3).mean()


class Reid(nn.Module):
    def __init__(self):
        self.backbone = Backbone()
        self.embedding = Embedding()
        self.classifier = nn.Linear(WIDTH, IDENTITIES)
        self.triplet = TripletLoss()

    def execute(self, images, labels):
        embeddings = self.embedding(self.backbone(images))
        loss = nn.cross_entropy_loss(self.classifier(embeddings), labels) + self.triplet(embeddings, labels)
        return embeddings, loss


def sgd():
    model = Reid()
    return model, jt.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=5e-4)


def adam():
    model = Reid()
    return model, Adam(model.parameters(), lr=1e-3)


def adamw():
    model = Reid()
    return model, jt.optim.AdamW(model.parameters(), lr=1e-3, weight_decay=0.01)  # Jittor's default is 0
