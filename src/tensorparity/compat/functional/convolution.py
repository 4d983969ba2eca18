"""Linear maps, convolutions, and the patches that they are made of."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.functional.arguments import (
    as_batch,
    as_image,
    define_for_rank,
    like_input,
    per_axis,
    require_floating,
    require_one_dtype,
    widened,
    with_shape,
    zeros_from,
)
from tensorparity.compat.kernels.windows import Windows, sliding

kernel = kernels("convolution")


@api("nn.functional.linear")
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    require_one_dtype("linear", input, weight, bias)
    if not input._shape or len(weight._shape) not in (1, 2) or input._shape[-1] != weight._shape[-1]:
        raise RuntimeError(f"linear cannot apply a weight of {list(weight._shape)} to {list(input._shape)}")
    if 0 in input._shape or 0 in weight._shape:
        output = zeros_from((*input._shape[:-1], *weight._shape[:-1]), input, weight)
    elif len(weight._shape) == 1 or not input._dtype.is_floating_point:
        output = input @ weight.t()
    elif bias is None or bias._shape == weight._shape[:1]:
        return cast(call(kernel.linear, widened(input), widened(weight), widened(bias)), input._dtype)
    else:
        output = linear(input, weight)
    return output if bias is None else output + bias


@api("nn.functional.bilinear", "bilinear")
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    batch = input1._shape[:-1]
    if batch != input2._shape[:-1] or weight._shape[1:] != (input1._shape[-1], input2._shape[-1]):
        shapes = [list(tensor._shape) for tensor in (input1, input2, weight)]
        raise RuntimeError(f"bilinear got inputs and a weight that do not fit: {shapes}")
    outputs, first, second = weight._shape
    halfway = reshaped(linear(input2, reshaped(weight, (outputs * first, second))), (*batch, outputs, first))
    output: Tensor = (halfway * input1.unsqueeze(-2)).sum(-1)
    return output if bias is None else output + bias


def _operands(
    name: str, rank: int, input: Tensor, weight: Tensor, bias: Tensor | None, groups: int, transposed: bool
) -> tuple[Tensor, Tensor, int]:
    """The images, the filters and the number of output channels."""
    require_one_dtype(name, input, weight, bias)
    x = as_batch(name, input, rank)
    if len(weight._shape) != rank + 2 or groups < 1 or weight._shape[0] % groups or 0 in weight._shape:
        raise RuntimeError(f"{name} cannot use a weight of shape {list(weight._shape)} in {groups} groups")
    sides = weight._shape[1] * groups, weight._shape[0]
    inputs, outputs = sides[::-1] if transposed else sides
    if x._shape[1] != inputs:
        raise RuntimeError(f"the weight of {name} expects {inputs} channels, but the input has {x._shape[1]}")
    if bias is not None and bias._shape != (outputs,):
        raise RuntimeError(f"{name} has {outputs} output channels, but a bias of shape {list(bias._shape)}")
    return x, with_shape(weight, (*weight._shape[:2], *as_image(weight._shape[2:]))), outputs


def _run(
    function: Any, shape: Shape, x: Tensor, weight: Tensor, bias: Tensor | None, *options: Any
) -> Tensor:
    if 0 in shape:
        return zeros_from(shape, x, weight, bias)
    if x._dtype.kind == dtypes.INTEGER:
        operands = [None if tensor is None else cast(tensor, dtypes.float64) for tensor in (x, weight, bias)]
        return cast(call(function, *operands, *options).round(), x._dtype)
    require_floating("a convolution", x)
    return cast(call(function, widened(x), widened(weight), widened(bias), *options), x._dtype)


def _convolve(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
) -> Tensor:
    x, weight, channels = _operands(f"conv{rank}d", rank, input, weight, bias, groups, False)
    stride, dilation = (
        as_image(per_axis(stride, rank, "stride")),
        as_image(per_axis(dilation, rank, "dilation")),
    )
    if not isinstance(padding, str):
        padding = as_image(per_axis(padding, rank, "padding"), 0)
    elif padding == "valid":
        padding = (0,) * len(stride)
    elif padding == "same" and max(stride) == 1:
        totals = [(k - 1) * d for k, d in zip(weight._shape[2:], dilation, strict=True)]
        padding = tuple(total // 2 for total in totals)
        if any(total % 2 for total in totals):
            x = torch.nn.functional.pad(x, [width for total in totals[::-1] for width in (0, total % 2)])
    else:
        raise RuntimeError(f"padding={padding!r} must be 'valid', or 'same' with a stride of 1")
    windows = sliding(x._shape[2:], weight._shape[2:], stride, padding, dilation)
    shape = (x._shape[0], channels, *windows.counts)
    return like_input(_run(kernel.conv, shape, x, weight, bias, windows, groups), input, rank)


def _spread(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    output_padding: Any,
    groups: int,
    dilation: Any,
) -> Tensor:
    x, weight, channels = _operands(f"conv_transpose{rank}d", rank, input, weight, bias, groups, True)
    stride, dilation = (
        as_image(per_axis(stride, rank, "stride")),
        as_image(per_axis(dilation, rank, "dilation")),
    )
    padding = as_image(per_axis(padding, rank, "padding"), 0)
    extra = as_image(per_axis(output_padding, rank, "output_padding"), 0)
    if not all(0 <= e < max(s, d) for e, s, d in zip(extra, stride, dilation, strict=True)):
        raise RuntimeError("output_padding must be smaller than the stride or the dilation, and not negative")
    steps = zip(x._shape[2:], weight._shape[2:], stride, padding, dilation, extra, strict=True)
    sizes = tuple((n - 1) * s - 2 * p + (k - 1) * d + 1 + e for n, k, s, p, d, e in steps)
    if min(sizes) < 1:
        raise RuntimeError(f"the padding leaves a transposed convolution an output of size {list(sizes)}")
    windows = sliding(sizes, weight._shape[2:], stride, padding, dilation)
    if windows.counts != x._shape[2:]:  # the output padding has room for another window
        missing = [count - size for count, size in zip(windows.counts, x._shape[2:], strict=True)]
        x = torch.nn.functional.pad(x, [width for after in missing[::-1] for width in (0, after)])
    shape = (x._shape[0], channels, *sizes)
    return like_input(_run(kernel.conv_transpose, shape, x, weight, bias, windows, groups), input, rank)


def _define_convolutions(rank: int) -> None:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> Tensor:
        return _convolve(rank, input, weight, bias, stride, padding, dilation, groups)

    def conv_transpose(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        dilation: Any = 1,
    ) -> Tensor:
        return _spread(rank, input, weight, bias, stride, padding, output_padding, groups, dilation)

    for function in conv, conv_transpose:
        define_for_rank(function, rank, in_torch=True)


for _rank in 1, 2, 3:
    _define_convolutions(_rank)


@api("convolution")
def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: int,
) -> Tensor:
    rank = len(weight._shape) - 2
    if transposed:
        return _spread(rank, input, weight, bias, stride, padding, output_padding, groups, dilation)
    return _convolve(rank, input, weight, bias, stride, padding, dilation, groups)


def _patches(sizes: Shape, kernel_size: Any, dilation: Any, padding: Any, stride: Any) -> Windows:
    steps = dict(kernel_size=kernel_size, stride=stride, padding=padding, dilation=dilation)
    return sliding(sizes, *[per_axis(value, 2, name) for name, value in steps.items()])


@api("nn.functional.unfold")
def unfold(input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Tensor:
    x = as_batch("unfold", input, 2)
    windows = _patches(x._shape[2:], kernel_size, dilation, padding, stride)
    shape = (*input._shape[:-3], x._shape[1] * math.prod(windows.kernel), math.prod(windows.counts))
    if 0 in shape:
        return zeros_from(shape, x)
    return with_shape(cast(call(kernel.unfold, widened(x), windows), x._dtype), shape)


@api("nn.functional.fold")
def fold(
    input: Tensor, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    windows = _patches(per_axis(output_size, 2, "output_size"), kernel_size, dilation, padding, stride)
    area, count = math.prod(windows.kernel), math.prod(windows.counts)
    if len(input._shape) not in (2, 3) or input._shape[-2] % area or input._shape[-1] != count:
        raise RuntimeError(f"fold needs {count} patches of {area} pixels, not the shape {list(input._shape)}")
    shape = (*input._shape[:-2], input._shape[-2] // area, *windows.sizes)
    if 0 in shape:
        return zeros_from(shape, input)
    x = with_shape(input, (1, *input._shape)[-3:])
    return with_shape(cast(call(kernel.fold, widened(x), windows), x._dtype), shape)
