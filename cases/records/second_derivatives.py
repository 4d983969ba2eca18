"""Where people take a second derivative: gradient penalties, differential equations and meta-learning.

The result is a first derivative that keeps its graph, so the check of its gradient is that of the second.
"""

import numpy as np
from scipy import special

from tensorparity import NORMALISED, Domain, record, tensor

SMALL = Domain(-2, 2)
MATRIX, IMAGE = tensor("2 3", SMALL), tensor("1 2 4 4", SMALL)
_STEP = 1e-30  # along the imaginary axis, where a difference does not cancel


def slope(torch, x, function):
    x.requires_grad = True
    y = function(x)
    return torch.autograd.grad((y * y).sum(), x, create_graph=True)[0]


def exact_slope(function, x, *others):
    steps = 1j * _STEP * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([np.sum(function(x + step, *others) ** 2).imag / _STEP for step in steps], x.shape)


def twice(label, call, function, x=MATRIX, **weight):
    record(
        f"slope(torch, x, lambda t: {call})",
        (lambda x, w: exact_slope(function, x, w)) if weight else (lambda x: exact_slope(function, x)),
        api="torch.autograd.grad",
        label=f"twice-{label}",
        x=x,
        dtypes="float32",
        tolerance=NORMALISED,
        views=False,
        **weight,
    )


def standard(x, axes):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + 0.25)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def quarters(x):
    return x.reshape(2, 2, 2, 2, 2).swapaxes(2, 3).reshape(-1, 4)


def convolved(x, w):
    return np.einsum("bchwij,ocij->bohw", np.lib.stride_tricks.sliding_window_view(x, (2, 2), (2, 3)), w)


twice("tanh", "torch.tanh(t)", np.tanh)
twice("sin", "torch.sin(t)", np.sin)
twice("sigmoid", "torch.sigmoid(t)", lambda x: 1 / (1 + np.exp(-x)))
twice("softplus", "F.softplus(t)", lambda x: np.log(1 + np.exp(x)))
twice("silu", "F.silu(t)", lambda x: x / (1 + np.exp(-x)))
twice("gelu", "F.gelu(t)", lambda x: x * (1 + special.erf(x / 2**0.5)) / 2)
twice("leaky_relu", "F.leaky_relu(t, 0.25)", lambda x: np.where(x.real > 0, x, x / 4))
twice("softmax", "F.softmax(t, 1)", softmax)
twice("log_softmax", "F.log_softmax(t, 1)", lambda x: np.log(softmax(x)))
twice("cross_entropy", "F.cross_entropy(t, torch.arange(2))", lambda x: -np.log(softmax(x)).trace() / 2)
twice("norm", "torch.norm(t + 3, 2, 1) - 1", lambda x: np.sqrt(((x + 3) ** 2).sum(1)) - 1)
twice("matmul", "torch.matmul(t, w)", np.matmul, w=tensor("3 2", SMALL))
twice("conv2d", "F.conv2d(t, w)", convolved, IMAGE, w=tensor("2 2 2 2", SMALL))
twice("avg_pool2d", "F.avg_pool2d(t, 2)", lambda x: quarters(x).mean(1), IMAGE)
twice("max_pool2d", "F.max_pool2d(t, 2)", lambda x: quarters(x).max(1), IMAGE)
twice("interpolate", "F.interpolate(t, scale_factor=2.0, mode='nearest')", lambda x: x.repeat(4), IMAGE)
twice("layer_norm", "F.layer_norm(t, (3,), eps=0.25)", lambda x: standard(x, 1))
twice("instance_norm", "F.instance_norm(t, eps=0.25)", lambda x: standard(x, (2, 3)), IMAGE)
