"""Forty common calls with their gradients, at the sizes of GPT-2 and ResNet, against the native ones."""

import importlib
import json
import sys
import time

import numpy as np
import torch

from tensorparity import compat

framework, *wanted = sys.argv[1:]
native = importlib.import_module(framework)
SHAPES = dict(
    x=(8, 256, 768), y=(8, 256, 768), w=(768, 768), b=(768,), c=(768,), logits=(256, 8192), table=(8192, 768),
    q=(24, 256, 64), k=(24, 64, 256), image=(8, 64, 56, 56), kernel=(64, 64, 3, 3), scale=(64,), shift=(64,),
)  # fmt: skip
# The name, the inputs, and the call in PyTorch, Paddle and Jittor. `m` is the module; "" is as in PyTorch.
CALLS = [
    ("add", "x y", "x + y", "", ""),
    ("sub", "x y", "x - y", "", ""),
    ("mul", "x y", "x * y", "", ""),
    ("div", "x positive", "x / positive", "", ""),
    ("mul by a number", "x", "x * 0.3", "", ""),
    ("pow", "x", "x ** 2", "", ""),
    ("exp", "x", "x.exp()", "", ""),
    ("log", "positive", "positive.log()", "", ""),
    ("sqrt", "positive", "positive.sqrt()", "", ""),
    ("clamp", "x", "x.clamp(-0.5, 0.5)", "x.clip(-0.5, 0.5)", ""),
    ("where", "mask x y", "m.where(mask, x, y)", "", ""),
    ("masked_fill", "x mask", "x.masked_fill(mask, -1e9)", "", ""),
    ("relu", "x", "F.relu(x)", "", ""),
    ("leaky_relu", "x", "F.leaky_relu(x, 0.2)", "", ""),
    ("gelu", "x", "F.gelu(x)", "", ""),
    ("silu", "x", "F.silu(x)", "", ""),
    ("sigmoid", "x", "x.sigmoid()", "", ""),
    ("tanh", "x", "x.tanh()", "", ""),
    ("softmax", "logits", "F.softmax(logits, -1)", "", ""),
    ("log_softmax", "logits", "F.log_softmax(logits, -1)", "", ""),
    ("sum", "x", "x.sum()", "", ""),
    ("mean", "x", "x.mean(2)", "", ""),
    ("max", "x", "x.max(2)[0]", "m.compat.max(x, 2)[0]", "x.argmax(2)[1]"),
    ("cat", "x y", "m.cat([x, y], 2)", "m.concat([x, y], 2)", "m.concat([x, y], 2)"),
    ("stack", "x y", "m.stack([x, y])", "", ""),
    ("reshape", "x", "x.reshape([2048, 768]) * 0.3", "", ""),
    ("permute", "x", "x.permute([0, 2, 1]).contiguous()", "", ""),
    ("slice", "x", "x[:, :128] * 0.3", "", ""),
    ("matmul", "q k", "q @ k", "", ""),
    ("linear", "x w b", "F.linear(x, w, b)", "", ""),
    ("conv2d", "image kernel", "F.conv2d(image, kernel, None, 1, 1)", "", ""),
    (
        "batch_norm",
        "image scale shift",
        "F.batch_norm(image, zeros, ones, scale, shift, True)",
        "",
        "norm(image)",
    ),
    ("layer_norm", "x b c", "F.layer_norm(x, [768], b, c)", "", ""),
    ("max_pool2d", "image", "F.max_pool2d(image, 3, 2, 1)", "", ""),
    ("adaptive_avg_pool2d", "image", "F.adaptive_avg_pool2d(image, 1)", "", "F.AdaptiveAvgPool2d(1)(image)"),
    ("interpolate", "image", "F.interpolate(image, scale_factor=2, mode='bilinear')", "", ""),
    ("dropout", "x", "F.dropout(x, 0.1)", "", "F.dropout(x, 0.1, True)"),
    ("embedding", "tokens table", "F.embedding(tokens, table)", "", ""),
    (
        "cross_entropy",
        "logits labels",
        "F.cross_entropy(logits, labels)",
        "",
        "F.cross_entropy_loss(logits, labels)",
    ),
    ("mse_loss", "x y", "F.mse_loss(x, y)", "", ""),
]


def array(name):
    random = np.random.default_rng(sum(name.encode()))
    if name in ("tokens", "labels"):
        return random.integers(8192, size=(8, 256) if name == "tokens" else 256)
    values = random.standard_normal(SHAPES.get(name, SHAPES["x"]), "float32")
    return values > 0 if name == "mask" else np.abs(values) + 0.5 if name == "positive" else values


def on_native(source, inputs):
    names = {name: compat.to_native(tensor.detach()) for name, tensor in inputs.items()}
    floats = [names[name] for name, tensor in inputs.items() if tensor.requires_grad]
    for tensor in floats:
        tensor.requires_grad = True
    names |= {"m": native, "F": getattr(native.nn, "functional", native.nn)}
    if source == "norm(image)":  # only Jittor's layer trains
        names["norm"] = layer = native.nn.BatchNorm2d(64)
        layer.weight, layer.bias = names["scale"], names["shift"]
    call = eval(f"lambda: {source}", names)
    weights = compat.to_native(torch.rand(tuple(call().shape)))

    def on_paddle():
        call().backward(weights)
        for tensor in floats:
            tensor.clear_gradient(False)

    def on_jittor():
        result = call()
        native.sync([result, *native.grad((result * weights).sum(), floats)])

    return on_paddle if framework == "paddle" else on_jittor


def on_library(source, inputs):
    call = eval(f"lambda: {source}", inputs | {"m": torch, "F": torch.nn.functional})
    weights = torch.rand(call().shape)

    def run():
        result = call()
        result.backward(weights)
        for tensor in inputs.values():
            tensor.grad = None

    return run


def seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


for name, arguments, source, *spellings in CALLS:
    if wanted and name not in wanted:
        continue
    inputs = {key: torch.tensor(array(key)) for key in arguments.split()}
    inputs = {key: tensor.requires_grad_(tensor.is_floating_point()) for key, tensor in inputs.items()}
    inputs |= {"zeros": torch.zeros(64), "ones": torch.ones(64)}
    sides = on_native(spellings[framework == "jittor"] or source, inputs), on_library(source, inputs)
    rounds = []
    while len(rounds) < 2 or (len(rounds) < 25 and np.sum(rounds) < 3):
        rounds.append(list(map(seconds, sides)))
    own, ours = np.min(rounds, 0) * 1000
    print(json.dumps({"call": name, "native ms": own, "library ms": ours, "ratio": ours / own}), flush=True)
