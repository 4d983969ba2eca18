"""The port of codec_torch.py."""

import paddle
from paddle import nn


def quantise(images):
    return paddle.round(images.sigmoid() * 255) / 255


def stack():
    model = nn.Sequential(*(nn.Linear(1000, 1000, bias_attr=False) for _ in range(80)))
    optimizer = paddle.optimizer.SGD(1.0, model.parameters())

    def update(loss):
        loss.backward()
        gradients = [weight.grad for weight in model.parameters()]
        norm = paddle.stack([(gradient * gradient).sum() for gradient in gradients]).sum().sqrt()
        with paddle.no_grad():
            for gradient in gradients:
                gradient.scale_(min(1.0, 1.0 / (norm.item() + 1e-6)))
        optimizer.step()
        optimizer.clear_grad(set_to_zero=False)

    return dict(model=model, optimizer=optimizer, update=update)
