"""Linear maps and convolutions."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity import rewrite

from .options import per_axis


@rewrite("torch.nn.functional.linear")
def linear(input: Any, weight: Any, bias: Any = None) -> Any:
    wide = "float64" if input.dtype == "float64" else "float32"
    rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1]).cast(wide)
    output = jt.nn.linear(rows, weight.cast(wide), None if bias is None else bias.cast(wide))
    return output.reshape([*input.shape[:-1], weight.shape[0]]).cast(input.dtype)


@rewrite("torch.nn.functional.conv2d")
def conv2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    height, width = ((k - 1) * d for k, d in zip(weight.shape[2:], per_axis(dilation, 2), strict=True))
    if padding == "same":
        input = jt.nn.pad(input, (width // 2, width - width // 2, height // 2, height - height // 2))
    padding = per_axis(0 if padding in ("same", "valid") else padding, 2)
    if input.shape[1] != weight.shape[1] * groups:
        raise ValueError("the input's channels do not match the weight")
    if input.shape[2] + 2 * padding[0] <= height or input.shape[3] + 2 * padding[1] <= width:
        raise ValueError("the kernel is larger than the padded input")
    return jt.nn.conv2d(input, weight, bias, stride, padding, dilation, groups)


@rewrite("torch.nn.functional.conv1d")
def conv1d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    stride, dilation = (1, *per_axis(stride, 1)), (1, *per_axis(dilation, 1))
    padding = padding if isinstance(padding, str) else (0, *per_axis(padding, 1))
    return conv2d(input.unsqueeze(2), weight.unsqueeze(2), bias, stride, padding, dilation, groups).squeeze(2)


@rewrite("torch.nn.functional.conv_transpose2d")
def conv_transpose2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Any:
    steps = [per_axis(value, 2) for value in (stride, padding, output_padding)]
    pairs = (
        zip(input.chunk(groups, 1), weight.chunk(groups), strict=True) if groups > 1 else [(input, weight)]
    )
    parts = [jt.nn.conv_transpose2d(x, w, None, *steps, 1, per_axis(dilation, 2)) for x, w in pairs]
    output = jt.concat(parts, 1) if groups > 1 else parts[0]
    return output if bias is None else output + bias.broadcast(output, [0, 2, 3])


@rewrite("torch.nn.functional.conv_transpose1d")
def conv_transpose1d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Any:
    stride, dilation = (1, *per_axis(stride, 1)), (1, *per_axis(dilation, 1))
    padding, output_padding = (0, *per_axis(padding, 1)), (0, *per_axis(output_padding, 1))
    image, kernel = input.unsqueeze(2), weight.unsqueeze(2)
    return conv_transpose2d(image, kernel, bias, stride, padding, output_padding, groups, dilation).squeeze(2)


@rewrite("torch.nn.functional.fold")
def fold(
    input: Any, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Any:
    steps = [per_axis(value, 2) for value in (output_size, kernel_size, dilation, padding, stride)]
    places = [(n + 2 * p - d * (k - 1) - 1) // s + 1 for n, k, d, p, s in zip(*steps, strict=True)]
    if math.prod(places) != input.shape[2]:
        raise ValueError("the number of patches does not match output_size")
    return jt.nn.fold(input, *steps)
