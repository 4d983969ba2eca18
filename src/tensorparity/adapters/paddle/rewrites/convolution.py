"""Linear maps and convolutions."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity import rewrite

from .common import widened

RENAMES = {"torch.nn.functional.unfold": paddle.compat.nn.functional.unfold}


@rewrite("torch.nn.functional.linear")
@widened
def linear(input: Any, weight: Any, bias: Any = None) -> Any:
    return paddle.compat.nn.functional.linear(input, weight, bias)


def with_pixels(input: Any, output: Any) -> Any:
    if 0 in (*input.shape[2:], *output.shape[2:]):
        raise ValueError("the input has no pixels, or is smaller than the kernel")
    return output


@rewrite("torch.nn.functional.conv1d")
def conv1d(input: Any, *args: Any, **kwargs: Any) -> Any:
    return with_pixels(input, F.conv1d(input, *args, **kwargs))


@rewrite("torch.nn.functional.conv2d")
def conv2d(input: Any, *args: Any, **kwargs: Any) -> Any:
    return with_pixels(input, F.conv2d(input, *args, **kwargs))


@rewrite("torch.nn.functional.conv_transpose1d")
def conv_transpose1d(input: Any, *args: Any, **kwargs: Any) -> Any:
    return F.conv1d_transpose(input, *args, **kwargs)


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
    return F.conv2d_transpose(input, weight, bias, stride, padding, output_padding, dilation, groups)
