"""The port of resnet_torch.py."""

import paddle
import paddle.nn.functional as F
from paddle import nn


class BatchNorm(nn.BatchNorm2D):
    """Paddle's running variance is the biased one."""

    def forward(self, x):
        if not self.training:
            return super().forward(x)
        with paddle.no_grad():
            variance = self._momentum * self._variance + (1 - self._momentum) * x.var((0, 2, 3))
        output = super().forward(x)
        self._variance.set_value(variance)
        return output


class ConvNormDropout(nn.Layer):
    def __init__(self, channels):
        super().__init__()
        self.conv = nn.Conv2D(channels, channels, 3, padding=1)
        self.norm = BatchNorm(channels, momentum=0.9)
        self.drop = nn.Dropout2D(0.1)

    def forward(self, x):
        return F.relu(x + self.drop(self.norm(self.conv(x))))


class GeM(nn.Layer):
    def forward(self, x):
        return x.clip(min=1e-6).pow(3.0).mean((2, 3)).pow(1 / 3)


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2D(3, 12, 7, stride=2, padding=3, bias_attr=False)
        self.stem.weight.stop_gradient = True
        self.first = ConvNormDropout(12)
        self.second = ConvNormDropout(12)
        self.pool = GeM()
        self.classifier = nn.Linear(12, 10)

    def forward(self, images, labels):
        x = F.max_pool2d(F.relu(self.stem(images)), 3, 2, 1)
        x = F.avg_pool2d(self.first(x), 3, 2, 1, exclusive=False)
        x = F.interpolate(self.second(x), scale_factor=2, mode="bilinear")
        logits = self.classifier(self.pool(x))
        return logits, F.cross_entropy(logits, labels)


def sgd():
    model = Net()
    rate = paddle.optimizer.lr.MultiStepDecay(0.05, [300, 600])
    return model, paddle.optimizer.Momentum(rate, 0.9, model.parameters(), True, weight_decay=1e-4), rate


def two_groups():
    model = Net()
    rate = paddle.optimizer.lr.CosineAnnealingDecay(0.05, 500)
    body = dict(params=[*model.first.parameters(), *model.second.parameters()], learning_rate=0.1)
    return (
        model,
        paddle.optimizer.Momentum(rate, 0.9, [dict(params=model.classifier.parameters()), body]),
        rate,
    )


def frozen_norms():
    model = Net()
    model.first.norm.eval()
    return model, paddle.optimizer.Adam(1e-3, parameters=model.parameters(), weight_decay=1e-2)
