"""Normalisation layers, with PyTorch's names, defaults and running statistics."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.nn.BatchNorm1d", "torch.nn.BatchNorm2d")
class BatchNorm(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(
        self, num_features: int, eps: float = 1e-5, momentum: float = 0.1, affine: bool = True
    ) -> None:
        super().__init__()
        self.eps, self.momentum = eps, momentum
        self.weight = paddle.nn.Parameter(paddle.ones([num_features])) if affine else None
        self.bias = paddle.nn.Parameter(paddle.zeros([num_features])) if affine else None
        self.register_buffer("running_mean", paddle.zeros([num_features]))
        self.register_buffer("running_var", paddle.ones([num_features]))
        self.register_buffer("num_batches_tracked", paddle.zeros([], "int64"))

    def forward(self, input: Any) -> Any:
        mean, variance = self.running_mean.clone(), self.running_var.clone()
        count = input.size // len(mean)
        if self.training and count < 2:
            raise ValueError("training needs more than one value in each channel")
        # With Paddle's momentum at 0, the two copies come back as the batch's own statistics.
        output = paddle.nn.functional.batch_norm(
            input, mean, variance, self.weight, self.bias, self.training, 0.0, self.eps
        )
        if self.training:
            for running, new in (
                (self.running_mean, mean),
                (self.running_var, variance * (count / (count - 1))),
            ):
                running.set_value((1 - self.momentum) * running + self.momentum * new)
            self.num_batches_tracked.set_value(self.num_batches_tracked + 1)
        return output


@rewrite("torch.nn.InstanceNorm2d")
def instance_norm2d(num_features: int, eps: float = 1e-5, momentum: float = 0.1, affine: bool = False) -> Any:
    return GroupNorm(num_features, num_features, eps, affine)


@rewrite("torch.nn.GroupNorm")
class GroupNorm(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True) -> None:
        super().__init__()
        self.num_groups, self.eps = num_groups, eps
        self.weight = paddle.nn.Parameter(paddle.ones([num_channels])) if affine else None
        self.bias = paddle.nn.Parameter(paddle.zeros([num_channels])) if affine else None

    def forward(self, input: Any) -> Any:
        output = standardised(input.reshape([len(input), self.num_groups, -1]), [2], self.eps).reshape(
            input.shape
        )
        shape = [-1] + [1] * (input.ndim - 2)
        if self.weight is None or self.bias is None:
            return output
        return output * self.weight.reshape(shape) + self.bias.reshape(shape)


def standardised(x: Any, axes: list[int], eps: float) -> Any:
    centred = x - x.mean(axes, keepdim=True)
    return centred * ((centred * centred).mean(axes, keepdim=True) + eps).rsqrt()


@rewrite("torch.nn.LayerNorm")
class LayerNorm(paddle.nn.LayerNorm):  # type: ignore[misc]
    def __init__(
        self, normalized_shape: Any, eps: float = 1e-5, elementwise_affine: bool = True, bias: bool = True
    ) -> None:
        super().__init__(normalized_shape, eps, elementwise_affine=elementwise_affine, bias=bias)
        self.eps, self.rank = eps, 1 if isinstance(normalized_shape, int) else len(normalized_shape)

    def forward(self, input: Any) -> Any:
        if self.eps <= 0.001:  # the most that Paddle's kernel takes
            return super().forward(input)
        output = standardised(input, list(range(-self.rank, 0)), self.eps)
        output = output if self.weight is None else output * self.weight
        return output if self.bias is None else output + self.bias


@rewrite("torch.nn.RMSNorm")
class RMSNorm(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, normalized_shape: Any, eps: float | None = None) -> None:
        super().__init__()
        self.weight = paddle.nn.Parameter(paddle.ones(normalized_shape))
        self.eps = 2.0**-23 if eps is None else eps

    def forward(self, x: Any) -> Any:
        axes = list(range(-self.weight.ndim, 0))
        return x * ((x * x).mean(axes, keepdim=True) + self.eps).rsqrt() * self.weight
