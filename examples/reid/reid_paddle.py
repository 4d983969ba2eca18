"""The careful Paddle port of reid_torch.py. Each comment marks a place where the literal port is wrong."""

import paddle
import paddle.nn.functional as F
from paddle import nn

IDENTITIES, WIDTH = 4, 16


class BatchNorm(nn.BatchNorm2D):
    """Paddle's momentum weighs the old value, and its running variance is the biased one."""

    def __init__(self, channels, momentum):
        super().__init__(channels, momentum=1 - momentum)
        self.share = momentum

    def forward(self, x):
        if not self.training:
            return super().forward(x)
        with paddle.no_grad():
            variance = (1 - self.share) * self._variance + self.share * x.var((0, 2, 3))
        output = super().forward(x)
        self._variance.set_value(variance)
        return output


class Backbone(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2D(3, 8, 3, padding=1, bias_attr=False)
        self.norm1 = BatchNorm(8, momentum=0.1)
        self.conv2 = nn.Conv2D(8, WIDTH, 3, stride=2, padding=1)

    def forward(self, images):
        x = F.relu(self.norm1(self.conv1(images)))
        x = F.avg_pool2d(x, 3, stride=2, padding=1, exclusive=False)  # PyTorch counts the padding
        return F.relu(self.conv2(x)).mean((2, 3))


class Embedding(nn.Layer):
    def __init__(self):
        super().__init__()
        self.weight = self.create_parameter([WIDTH, WIDTH])

    def forward(self, features):
        return F.linear(features, self.weight.T)  # Paddle's weights are (in, out)


class TripletLoss(nn.Layer):
    def forward(self, embeddings, labels):
        distances = ((embeddings[:, None] - embeddings[None]) ** 2).sum(2)
        same = (labels[:, None] == labels[None]).astype(distances.dtype)
        hardest_positive = (distances * same).max(1)  # values only, with no indices
        hardest_negative = (distances + 1000 * same).min(1)
        return F.relu(hardest_positive - hardest_negative + 0.3).mean()


class Reid(nn.Layer):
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


def momentum(model):
    return paddle.optimizer.Momentum(0.01, 0.9, model.parameters(), weight_decay=5e-4)


def sgd():
    model = Reid()
    return model, momentum(model)


def adam():
    model = Reid()
    return model, paddle.optimizer.Adam(1e-3, parameters=model.parameters())


def adamw():
    model = Reid()
    return model, paddle.optimizer.AdamW(1e-3, parameters=model.parameters())
