"""Normalisation layers: outputs, gradients, running statistics, and training against evaluation.

Where a gradient is checked, a group has at least three values: two normalise to -1 and 1 whatever they are,
and their gradient is only what rounding leaves.
"""

from functools import partial

import numpy as np

from tensorparity import NORMALISED, POSITIVE, scenario, tensor
from tensorparity.case.cancellation import normalising

CLASSES = ("ordinary", "ties", "wide", "non_contiguous", "invalid")
norm_case = partial(scenario, gradient=True, writes=False, tolerance=NORMALISED, classes=CLASSES)
AFFINE = dict(w=tensor("c", edges=False), b=tensor("c", edges=False))
FEATURES = tensor("c+2", edges=False)


def using(layer, **weights):
    """Plain tensors take the parameters' places, so that their gradients are checked like any input's."""
    for name, weight in weights.items():
        delattr(layer, name)
        setattr(layer, name, weight)
    return layer


def standardised(x, axes, eps=1e-5):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + eps)


def by_channel(vector, x):
    return vector.reshape(-1, *[1] * (x.ndim - 2))


def batch_axes(x):
    return (0, *range(2, x.ndim))


def batch_norm(x, w, b):
    return standardised(x, batch_axes(x)) * by_channel(w, x) + by_channel(b, x)


@norm_case(
    "torch.nn.BatchNorm1d",
    batch_norm,
    name="nn.BatchNorm1d",
    tolerance=NORMALISED.with_terms(normalising((0,), weight="w")),
    x=tensor("n+2 c"),
    **AFFINE,
    invalid=[dict(x=tensor("1 c"))],
)
def batch_norm_1d_in_training(torch, x, w, b):
    return using(torch.nn.BatchNorm1d(x.shape[1]), weight=w, bias=b)(x)


@norm_case(
    "torch.nn.BatchNorm2d",
    batch_norm,
    name="nn.BatchNorm2d",
    tolerance=NORMALISED.with_terms(normalising((0, 2, 3), weight="w")),
    x=tensor("2 c 1 n+1"),
    **AFFINE,
)
def batch_norm_2d_in_training(torch, x, w, b):
    return using(torch.nn.BatchNorm2d(x.shape[1]), weight=w, bias=b)(x)


def running_statistics(x, steps, options):
    kept = (1 - options.get("momentum", 0.1)) ** steps
    return (1 - kept) * x.mean(batch_axes(x)), kept + (1 - kept) * x.var(batch_axes(x), ddof=1)


statistics_case = partial(
    scenario,
    classes=("ordinary", "ties"),
    steps=1,
    options={},
    also=[dict(steps=2, options=dict(momentum=0.25))],
)


@statistics_case(
    "torch.nn.BatchNorm1d", running_statistics, name="nn.BatchNorm1d-statistics", x=tensor("n+1 c")
)
def batch_norm_1d_keeps_statistics(torch, x, steps, options):
    layer = torch.nn.BatchNorm1d(x.shape[1], **options)
    for _ in range(steps):
        layer(x)
    return layer.running_mean, layer.running_var


@statistics_case(
    "torch.nn.BatchNorm2d", running_statistics, name="nn.BatchNorm2d-statistics", x=tensor("2 c 1 n")
)
def batch_norm_2d_keeps_statistics(torch, x, steps, options):
    layer = torch.nn.BatchNorm2d(x.shape[1], **options)
    for _ in range(steps):
        layer(x)
    return layer.running_mean, layer.running_var


def batch_norm_in_evaluation(x, w, b, mean, variance):
    w, b, mean, variance = (by_channel(vector, x) for vector in (w, b, mean, variance))
    return (x - mean) / np.sqrt(variance + 1e-5) * w + b


@norm_case(
    "torch.nn.BatchNorm2d",
    batch_norm_in_evaluation,
    name="nn.BatchNorm2d-eval",
    x=tensor("2 c 1 n"),
    **AFFINE,
    mean=tensor("c", edges=False, gradient=False),
    variance=tensor("c", POSITIVE, edges=False, gradient=False),
    classes=("ordinary", "ties"),
)
def batch_norm_2d_in_evaluation(torch, x, w, b, mean, variance):
    layer = torch.nn.BatchNorm2d(x.shape[1])
    layer.load_state_dict(layer.state_dict() | {"running_mean": mean, "running_var": variance})
    return using(layer, weight=w, bias=b).eval()(x)


@scenario("torch.nn.BatchNorm2d", lambda: "bias num_batches_tracked running_mean running_var weight")
def batch_norm_state_keys(torch):
    return " ".join(sorted(torch.nn.BatchNorm2d(3).state_dict()))


@norm_case(
    "torch.nn.LayerNorm",
    lambda x, w, b, options: standardised(x, -1, **options) * w + b,
    name="nn.LayerNorm",
    tolerance=NORMALISED.with_terms(normalising((-1,), weight="w", channels=False)),
    x=tensor("n c+2"),
    w=FEATURES,
    b=FEATURES,
    options={},
    also=[dict(options=dict(eps=0.01))],
)
def layer_norm_layer(torch, x, w, b, options):
    return using(torch.nn.LayerNorm(x.shape[1], **options), weight=w, bias=b)(x)


@norm_case(
    "torch.nn.GroupNorm",
    lambda x, w, b: standardised(x.reshape(2, 2, -1), -1).reshape(x.shape) * w[:, None] + b[:, None],
    name="nn.GroupNorm",
    tolerance=NORMALISED.with_terms(normalising(groups=2, weight="w")),
    x=tensor("2 4 n+1"),
    w=tensor("4", edges=False),
    b=tensor("4", edges=False),
)
def group_norm_layer(torch, x, w, b):
    return using(torch.nn.GroupNorm(2, 4), weight=w, bias=b)(x)


@norm_case(
    "torch.nn.InstanceNorm2d",
    lambda x: standardised(x, (2, 3)),
    name="nn.InstanceNorm2d",
    tolerance=NORMALISED.with_terms(normalising((2, 3))),
    x=tensor("2 2 2 n+1"),
)
def instance_norm_layer(torch, x):
    return torch.nn.InstanceNorm2d(2)(x)


@scenario("torch.nn.InstanceNorm2d", lambda: 0)
def instance_norm_learns_nothing_by_default(torch):
    return len(list(torch.nn.InstanceNorm2d(2).parameters()))


@norm_case(
    "torch.nn.RMSNorm",
    lambda x, w: x / np.sqrt(np.mean(x**2, -1, keepdims=True) + 1e-6) * w,
    name="nn.RMSNorm",
    tolerance=NORMALISED.with_terms(normalising((-1,), weight="w", channels=False, centred=False, eps=1e-6)),
    x=tensor("n c+2"),
    w=FEATURES,
)
def rms_norm_layer(torch, x, w):
    return using(torch.nn.RMSNorm(x.shape[1], eps=1e-6), weight=w)(x)
