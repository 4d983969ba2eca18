"""Layers without running state: outputs, and gradients of inputs and parameters."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tensorparity import EXACT, FLOORED, indices, operation, scenario, tensor

CLASSES = ("ordinary", "ties", "non_contiguous", "invalid")
layer_case = partial(scenario, gradient=True, writes=False, classes=CLASSES)
layer_call = partial(operation, dtypes=("float32",), classes=CLASSES)


def using(layer, **weights):
    """Plain tensors take the parameters' places, so that their gradients are checked like any input's."""
    for name, weight in weights.items():
        delattr(layer, name)
        setattr(layer, name, weight)
    return layer


@layer_case(
    "torch.nn.Linear",
    lambda x, w, b: x @ w.T + b,
    name="nn.Linear",
    x=tensor("n i"),
    w=tensor("o i"),
    b=tensor("o"),
    also=[dict(x=tensor("2 n i"))],
    invalid=[dict(x=tensor("2 4"), w=tensor("2 3"), b=tensor("2"))],
)
def linear_layer(torch, x, w, b):
    return using(torch.nn.Linear(w.shape[1], w.shape[0]), weight=w, bias=b)(x)


@layer_case("torch.nn.Linear", lambda x, w: x @ w.T, name="nn.Linear-bias", x=tensor("n i"), w=tensor("o i"))
def linear_layer_without_bias(torch, x, w):
    return using(torch.nn.Linear(w.shape[1], w.shape[0], bias=False), weight=w)(x)


def convolve(x, w, stride=1, padding=0, dilation=1, groups=1, padding_mode="zeros"):
    mode = "constant" if padding_mode == "zeros" else padding_mode
    x = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)], mode)
    span = [(size - 1) * dilation + 1 for size in w.shape[2:]]
    windows = sliding_window_view(x, span, (2, 3))[:, :, ::stride, ::stride, ::dilation, ::dilation]
    parts = zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("ncyxij,ocij->noyx", *part) for part in parts], 1)


def conv2d(x, w, b, options):
    return convolve(x, w, **options) + b[:, None, None]


conv2d_case = partial(
    layer_case, "torch.nn.Conv2d", conv2d, x=tensor("1 2 3 h+2"), w=tensor("2 2 3 2"), b=tensor("2")
)


@conv2d_case(name="nn.Conv2d-padding_mode", options=dict(padding=1, padding_mode="reflect"))
@conv2d_case(
    name="nn.Conv2d",
    options={},
    also=[
        dict(options=dict(stride=2, padding=1)),
        dict(w=tensor("2 1 2 2"), options=dict(dilation=2, groups=2)),
    ],
)
def conv2d_layer(torch, x, w, b, options):
    return using(torch.nn.Conv2d(2, 2, tuple(w.shape)[2:], **options), weight=w, bias=b)(x)


def conv1d(x, w):
    return np.einsum("ncxi,oci->nox", sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1)]), 3, 2), w)


@layer_case("torch.nn.Conv1d", conv1d, name="nn.Conv1d", x=tensor("2 2 n"), w=tensor("3 2 3"))
def conv1d_layer(torch, x, w):
    return using(torch.nn.Conv1d(2, 3, 3, padding=1, bias=False), weight=w)(x)


@layer_case(
    "torch.nn.Conv1d",
    lambda x, w, b: conv1d(x, w) + b[:, None],
    name="nn.Conv1d-bias",
    x=tensor("2 2 n"),
    w=tensor("3 2 3"),
    b=tensor("3"),
)
def conv1d_layer_with_a_new_bias(torch, x, w, b):
    layer = torch.nn.Conv1d(2, 3, 3, padding=1)
    torch.nn.init.constant_(layer.bias, 0.0)  # so that nothing random is left in the layer
    return using(layer, weight=w, bias=b)(x)


def conv_transpose2d(x, w, b, options):
    stride, padding = options.get("stride", 1), options.get("padding", 0)
    height, width = ((size - 1) * stride + 1 for size in x.shape[2:])
    full = np.zeros((len(x), w.shape[1], height + 2 + padding, width + 2 + padding))
    for i, j in np.ndindex(3, 3):
        full[..., i : i + height : stride, j : j + width : stride] += np.einsum(
            "ncyx,co->noyx", x, w[..., i, j]
        )
    end = 2 - padding + options.get("output_padding", 0)
    return full[..., padding : height + end, padding : width + end] + b[:, None, None]


@layer_case(
    "torch.nn.ConvTranspose2d",
    conv_transpose2d,
    name="nn.ConvTranspose2d",
    x=tensor("1 1 2 n"),
    w=tensor("1 2 3 3"),
    b=tensor("2"),
    options={},
    also=[dict(options=dict(stride=2, padding=1, output_padding=1))],
)
def conv_transpose2d_layer(torch, x, w, b, options):
    return using(torch.nn.ConvTranspose2d(1, 2, 3, **options), weight=w, bias=b)(x)


embedding_case = partial(layer_case, "torch.nn.Embedding", tolerance=EXACT, ids=indices("2 k", below="n"))


@embedding_case(lambda ids, w: w[ids], name="nn.Embedding", w=tensor("n d"))
def embedding_layer(torch, ids, w):
    return using(torch.nn.Embedding(w.shape[0], w.shape[1]), weight=w)(ids)


def without_first_row(w):
    return np.concatenate([np.zeros_like(w[:1]), w[1:]])


@embedding_case(lambda ids, w: w[ids], name="nn.Embedding-loaded-padding", w=tensor("n d"), gradient=False)
@embedding_case(
    lambda ids, w: without_first_row(w)[ids],
    name="nn.Embedding-padding_idx",
    w=tensor("n d", then=without_first_row),
)
def embedding_layer_with_padding(torch, ids, w):
    return using(torch.nn.Embedding(w.shape[0], w.shape[1], padding_idx=0), weight=w)(ids)


def drops_a_quarter(result):
    dropped = np.mean(result == 0)
    assert abs(dropped - 0.25) < 0.03, f"it drops {dropped:.0%}"
    assert np.allclose(result[result != 0], 4 / 3), "the rest is not scaled by 4/3"


@scenario("torch.nn.Dropout", lambda: np.ones(10000), check=drops_a_quarter)
def a_new_dropout_layer_drops(torch):
    return torch.nn.Dropout(0.25)(torch.ones(10000))


@scenario("torch.nn.Dropout", lambda: np.ones(10000), check=drops_a_quarter)
def dropout_layer_in_training(torch):
    return torch.nn.Dropout(0.25).eval().train()(torch.ones(10000))


layer_call(
    "torch.nn.Dropout(0.25).eval()(x)",
    lambda x: x,
    api="torch.nn.Dropout",
    name="nn.Dropout-eval",
    x=tensor("n"),
    tolerance=EXACT,
)
layer_call("torch.nn.Identity()(x)", lambda x: x, x=tensor("n"), tolerance=EXACT)
layer_call("torch.nn.ReLU()(x)", lambda x: np.maximum(x, 0), x=tensor("n"), tolerance=EXACT)
layer_call(
    "torch.nn.ReLU(inplace=True)(x)",
    lambda x: np.maximum(x, 0),
    name="nn.ReLU-inplace",
    x=tensor("n"),
    tolerance=EXACT,
    writes=True,
)
layer_call("torch.nn.Flatten()(x)", lambda x: x.reshape(len(x), -1), x=tensor("n c 2"), tolerance=EXACT)


def adaptive_average(x, size):
    for axis, count in zip((2, 3), np.broadcast_to(size, 2), strict=True):
        edges = np.arange(count + 1) * x.shape[axis]
        windows = [np.arange(edges[i] // count, -(-edges[i + 1] // count)) for i in range(count)]
        x = np.stack([x.take(window, axis).mean(axis) for window in windows], axis)
    return x


layer_call(
    "torch.nn.AdaptiveAvgPool2d(size)(x)",
    adaptive_average,
    x=tensor("1 2 h w+3"),
    size=(1, 3),
    also=[dict(size=1), dict(x=tensor("1 1 4 6"), size=2), dict(x=tensor("1 1 2 3"), size=(3, 4))],
)


def pooled(reduce, fill, x, kernel, options):
    stride, padding = options.get("stride", kernel), options.get("padding", 0)
    x = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)], constant_values=fill)
    return reduce(sliding_window_view(x, (kernel, kernel), (2, 3))[:, :, ::stride, ::stride], (4, 5))


POOLING = dict(
    x=tensor("1 1 h+1 w+2"), kernel=2, options={}, also=[dict(kernel=3, options=dict(stride=2, padding=1))]
)
layer_call(
    "torch.nn.MaxPool2d(kernel, **options)(x)",
    lambda x, kernel, options: pooled(np.max, -np.inf, x, kernel, options),
    tolerance=EXACT,
    **POOLING,
)
layer_call(
    "torch.nn.AvgPool2d(kernel, **options)(x)",
    lambda x, kernel, options: pooled(np.mean, 0, x, kernel, options),
    **POOLING,
)


def cross_entropy(x, target, options):
    smoothing = options.get("label_smoothing", 0)
    shifted = x - x.max(1, keepdims=True)
    losses = np.log(np.exp(shifted).sum(1, keepdims=True)) - shifted
    own = losses[np.arange(len(x)), target].mean()
    return (1 - smoothing) * own + smoothing * losses.mean() if smoothing else own


CLASSIFIED = dict(x=tensor("n c+1"), target=indices("n", below="c+1"), tolerance=FLOORED)
layer_call(
    "torch.nn.CrossEntropyLoss(**options)(x, target)",
    cross_entropy,
    options={},
    classes=(*CLASSES, "wide", "non_finite"),
    **CLASSIFIED,
)
layer_call(
    "torch.nn.CrossEntropyLoss(**options)(x, target)",
    cross_entropy,
    name="nn.CrossEntropyLoss-label_smoothing",
    options=dict(label_smoothing=0.1),
    **CLASSIFIED,
)
layer_call(
    "torch.nn.MarginRankingLoss(margin=0.3)(x, y, sign)",
    lambda x, y, sign: np.maximum(0.3 - sign * (x - y), 0).mean(),
    x=tensor("4"),
    y=tensor("4"),
    sign=tensor("4", then=np.sign, gradient=False),
)
