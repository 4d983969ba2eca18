"""Layers without running state, with PyTorch's weight layout and initialisation."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity import rewrite

RENAMES = {"torch.nn.AvgPool2d": paddle.compat.nn.AvgPool2d}


def initialised(layer: Any) -> Any:
    bound = math.prod(layer.weight.shape[1:]) ** -0.5
    for p in layer.parameters():
        paddle.nn.init.uniform_(p, -bound, bound)
    return layer


@rewrite("torch.nn.Linear")
def linear(in_features: int, out_features: int, bias: bool = True) -> Any:
    # This layer has PyTorch's layout, but scales its first weights by the wrong side of the matrix.
    return initialised(paddle.compat.nn.Linear(in_features, out_features, bias))


@rewrite("torch.nn.Conv1d")
def conv1d(*args: Any, **kwargs: Any) -> Any:
    return initialised(paddle.nn.Conv1d(*args, **kwargs))


@rewrite("torch.nn.Conv2d")
def conv2d(*args: Any, **kwargs: Any) -> Any:
    return initialised(paddle.nn.Conv2d(*args, **kwargs))


@rewrite("torch.nn.ConvTranspose2d")
def conv_transpose2d(
    in_channels: int,
    out_channels: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    bias: bool = True,
    dilation: Any = 1,
) -> Any:
    sizes = (in_channels, out_channels, kernel_size, stride, padding, output_padding, dilation, groups)
    return initialised(paddle.nn.Conv2DTranspose(*sizes, bias_attr=None if bias else False))


@rewrite("torch.nn.Embedding")
class Embedding(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, num_embeddings: int, embedding_dim: int, padding_idx: int | None = None) -> None:
        super().__init__()
        self.padding_idx = None if padding_idx is None else padding_idx % num_embeddings
        weight = paddle.randn([num_embeddings, embedding_dim])
        if padding_idx is not None:
            weight[padding_idx] = 0
        self.weight = paddle.nn.Parameter(weight)

    def forward(self, input: Any) -> Any:
        rows = paddle.nn.functional.embedding(input, self.weight)
        if self.padding_idx is None:
            return rows
        return paddle.where((input == self.padding_idx).unsqueeze(-1), rows.detach(), rows)


@rewrite("torch.nn.ReLU")
def relu(inplace: bool = False) -> Any:
    return paddle.nn.ReLU()


@rewrite("torch.nn.MaxPool2d")
def max_pool2d(kernel_size: Any, stride: Any = None, padding: Any = 0) -> Any:
    return paddle.nn.MaxPool2D(kernel_size, stride, padding)
