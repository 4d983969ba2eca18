"""The calls of `nn.functional` where models strain them: second derivatives and frozen parameters."""

import torch
import torch.nn.functional as F
from support_programs import gradients, values

LABELS = torch.tensor([1, 0])
ON_IMAGES = {
    "conv2d": lambda x, w: F.conv2d(x, w, w[:, 0, 0, 0], 2, 1),
    "depthwise": lambda x, w: F.conv2d(x, w[:, :1], w[:, 0, 0, 0], padding=1, groups=2),
    "conv_transpose2d": lambda x, w: F.conv_transpose2d(x, w, w[:, 0, 0, 0], 2, 1, 1),
    "batch_norm": lambda x, w: F.batch_norm(x, None, None, w[0, :, 0, 0], w[1, :, 0, 0], True),
    "instance_norm": lambda x, w: F.instance_norm(x, weight=w[0, :, 0, 0]),
    "group_norm": lambda x, w: F.group_norm(x, 1, w[0, :, 0, 0], w[1, :, 0, 0]),
    "layer_norm": lambda x, w: F.layer_norm(x, (4,), w.flatten()[:4], w.flatten()[4:8]),
    "pools": lambda x, w: F.max_pool2d(x, 2) + F.avg_pool2d(x, 2) * F.adaptive_avg_pool2d(x, 1),
    "interpolate": lambda x, w: F.interpolate(x, scale_factor=2) * F.interpolate(x, 8, mode="bilinear"),
    "padding": lambda x, w: F.pad(x, (1, 1, 1, 1), "reflect") + F.pad(x, (0, 2, 2, 0)),
    "patches": lambda x, w: F.fold(F.unfold(x, 2) ** 2, 4, 2),
    "gates": lambda x, w: F.gelu(x) + F.silu(x) + F.leaky_relu(x) * F.softplus(x) + F.elu(x) * x.sigmoid(),
    "softmax": lambda x, w: x.softmax(-1) + x.log_softmax(1),
    "losses": lambda x, w: F.cross_entropy(x.flatten(1), LABELS) + F.smooth_l1_loss(x, x.detach() / 4),
    "embedding": lambda x, w: F.embedding(LABELS, x.flatten(1)),
}


def check_second_derivatives():
    """Of a penalty on both gradients, as in a GAN and in meta-learning."""
    found = {}
    for name, call in ON_IMAGES.items():
        inputs = values(2, 2, 4, 4).requires_grad_(), values(2, 2, 3, 3).requires_grad_()
        result = call(*inputs)
        loss = ((result + values(*result.shape)) ** 2).sum()
        first = torch.autograd.grad(loss, inputs, create_graph=True, allow_unused=True)
        found[name] = first, gradients(sum(g.square().sum() for g in first if g is not None), *inputs)
    return found


def check_norms_with_one_frozen_parameter():
    calls = [
        lambda x, w, b: F.batch_norm(x, None, None, w, b, True),
        lambda x, w, b: F.batch_norm(x, torch.zeros(4), torch.ones(4), w, b),
        lambda x, w, b: F.layer_norm(x, (4,), w, b),
        lambda x, w, b: F.group_norm(x, 2, w, b),
    ]
    x, frozen, trained = values(2, 4, 2, 4), values(4), values(4).requires_grad_()
    pairs = (frozen, trained), (trained, frozen), (trained, None)
    return [gradients(call(x, *pair), trained) for call in calls for pair in pairs]


def check_the_gradient_of_only_one_input():
    x, weight = values(2, 2, 4, 4).requires_grad_(), values(2, 2, 3, 3).requires_grad_()
    names = "depthwise", "batch_norm", "layer_norm"
    return [gradients(ON_IMAGES[name](x, weight), one) for name in names for one in (x, weight)], gradients(
        x, x
    )


def check_the_distance_of_equal_points():
    x = torch.tensor([[100.0], [100.0], [30.0]], requires_grad=True)
    distance = F.pairwise_distance(x, torch.tensor([[100.0], [-100.0], [1.8]]))
    return distance[0], gradients(distance, x)
