"""Vision: an image network that learns from a frozen one, read through a hook and a slice of its layers."""

import torch


class Stylist(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.transform = torch.nn.Sequential(
            torch.nn.ReflectionPad2d(1),
            torch.nn.Conv2d(3, 4, 3, stride=2, bias=False),
            torch.nn.InstanceNorm2d(4, affine=True),
            torch.nn.PReLU(),
            torch.nn.Conv2d(4, 12, 3, padding=1),
            torch.nn.PixelShuffle(2),
            torch.nn.Tanh(),
        )
        vgg = torch.nn.Sequential(
            torch.nn.Conv2d(3, 4, 3, padding=1),
            torch.nn.ReLU(),
            torch.nn.AvgPool2d(2),
            torch.nn.Conv2d(4, 4, 3, padding=1),
            torch.nn.ReLU(),
            torch.nn.Flatten(),
        )
        self.features = vgg[:4]
        for param in self.features.parameters():
            param.requires_grad = False

    def forward(self, x):
        return self.transform(x)


def gram_matrix(y):
    (b, ch, h, w) = y.size()
    features = y.view(b, ch, w * h)
    return features.bmm(features.transpose(1, 2)) / (ch * h * w)


def build():
    return Stylist()


def make_batch(random):
    return random.randn(2, 3, 8, 8), random.randn(2, 3, 8, 8)


def train(model, batches):
    seen = []
    handle = model.features[1].register_forward_hook(lambda module, inputs, output: seen.append(output))
    optimizer = torch.optim.Adam(filter(lambda p: p.requires_grad, model.parameters()), 0.01, eps=1e-4)
    mse_loss = torch.nn.MSELoss()
    for content, style in batches:
        optimizer.zero_grad()
        y = model(content)
        loss = mse_loss(model.features(y), model.features(content))
        generated = gram_matrix(seen[0])
        model.features(style)
        loss += 10 * mse_loss(generated, gram_matrix(seen[-1]))
        loss += 0.1 * torch.mean(torch.abs(y[:, :, :, :-1] - y[:, :, :, 1:]))
        loss.backward()
        optimizer.step()
        seen.clear()
        yield {"image": y, "loss": loss}
    handle.remove()
