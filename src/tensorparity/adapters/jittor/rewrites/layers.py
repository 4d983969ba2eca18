"""Layers without running state."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .losses import cross_entropy


@rewrite("torch.nn.Conv1d")
class Conv1d(jt.nn.Conv1d):  # type: ignore[misc]
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        padding: int = 0,
        dilation: int = 1,
        groups: int = 1,
        bias: bool = True,
    ) -> None:
        super().__init__(in_channels, out_channels, kernel_size, stride, padding, dilation, groups, False)
        bound = (in_channels // groups * kernel_size) ** -0.5
        self.bias = jt.init.uniform([out_channels], low=-bound, high=bound) if bias else None

    def execute(self, input: Any) -> Any:
        output = super().execute(input)
        return output if self.bias is None else output + self.bias.unsqueeze(1)


@rewrite("torch.nn.Conv2d")
class Conv2d(jt.nn.Conv2d):  # type: ignore[misc]
    def __init__(self, *args: Any, padding_mode: str = "zeros", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.padding_mode = padding_mode
        if padding_mode != "zeros":
            (self.rows, self.columns), self.padding = self.padding, (0, 0)  # type: ignore[has-type]

    def execute(self, input: Any) -> Any:
        if self.padding_mode != "zeros":
            input = jt.nn.pad(input, [self.columns] * 2 + [self.rows] * 2, self.padding_mode)
        return super().execute(input)


@rewrite("torch.nn.Embedding")
class Embedding(jt.nn.Embedding):  # type: ignore[misc]
    def execute(self, input: Any) -> Any:
        rows = self.weight[input]
        if self.padding_idx is None:
            return rows
        is_padding = input == self.padding_idx % self.num_embeddings
        return jt.ternary(is_padding.unsqueeze(-1).broadcast(rows), rows.detach(), rows)


@rewrite("torch.nn.Dropout")
def dropout(p: float = 0.5, inplace: bool = False) -> Any:
    return jt.nn.Dropout(p, is_train=True)


@rewrite("torch.nn.ReLU")
def relu(inplace: bool = False) -> Any:
    return jt.nn.ReLU()


@rewrite("torch.nn.AdaptiveAvgPool2d")
class AdaptiveAvgPool2d(jt.nn.AdaptiveAvgPool2d):  # type: ignore[misc]
    def execute(self, input: Any) -> Any:
        sizes = [self.output_size] * 2 if isinstance(self.output_size, int) else self.output_size
        for axis, wanted in zip((2, 3), sizes, strict=True):
            size = input.shape[axis]
            count = wanted or size
            windows = [slice(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
            parts = [input[:, :, window] if axis == 2 else input[:, :, :, window] for window in windows]
            input = jt.concat([part.mean(axis, keepdims=True) for part in parts], axis)
        return input


def pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int) else value


class Pool(jt.Module):  # type: ignore[misc]
    """Jittor's pools refuse an input no larger than the kernel, so it gets a spare row and column."""

    def __init__(self, kernel_size: Any, stride: Any = None, padding: Any = 0) -> None:
        self.kernel, self.stride, self.padding = pair(kernel_size), pair(stride or kernel_size), pair(padding)

    def pooled(self, input: Any, op: str, fill: float) -> Any:
        rows, columns = self.padding
        padded = jt.nn.pad(input, [columns, columns + 1, rows, rows + 1], value=fill)
        height, width = ((padded.shape[2 + i] - 1 - self.kernel[i]) // self.stride[i] + 1 for i in (0, 1))
        return jt.nn.Pool(tuple(self.kernel), tuple(self.stride), op=op)(padded)[:, :, :height, :width]


@rewrite("torch.nn.MaxPool2d")
class MaxPool2d(Pool):
    def execute(self, input: Any) -> Any:
        return self.pooled(input, "maximum", -3.4028234e38)


@rewrite("torch.nn.AvgPool2d")
class AvgPool2d(Pool):
    def execute(self, input: Any) -> Any:
        return self.pooled(input, "mean", 0.0)


@rewrite("torch.nn.CrossEntropyLoss")
class CrossEntropyLoss(jt.Module):  # type: ignore[misc]
    def __init__(self, *, ignore_index: int = -100, label_smoothing: float = 0.0) -> None:
        self.ignore_index, self.smoothing = ignore_index, label_smoothing

    def execute(self, input: Any, target: Any) -> Any:
        return cross_entropy(input, target, ignore_index=self.ignore_index, label_smoothing=self.smoothing)


@rewrite("torch.nn.MarginRankingLoss")
class MarginRankingLoss(jt.Module):  # type: ignore[misc]
    def __init__(self, margin: float = 0.0) -> None:
        self.margin = margin

    def execute(self, input1: Any, input2: Any, target: Any) -> Any:
        return jt.nn.relu(self.margin - target * (input1 - input2)).mean()
