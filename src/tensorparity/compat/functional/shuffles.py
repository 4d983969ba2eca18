"""Moving elements between channels and pixels."""

from __future__ import annotations

import math

from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.core.views import permuted, reshaped


def _images(function: str, input: Tensor, factor: int) -> tuple[Shape, Shape]:
    if len(input._shape) < 3 or factor < 1:
        raise RuntimeError(f"{function} needs 3 dimensions or more, and a positive factor")
    return input._shape[:-3], input._shape[-3:]


@api("nn.functional.pixel_shuffle", "pixel_shuffle")
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    r = upscale_factor
    batch, (channels, height, width) = _images("pixel_shuffle", input, r)
    if channels % (r * r):
        raise RuntimeError(f"the square of the factor {r} does not divide {channels} channels")
    blocks = reshaped(input, (math.prod(batch) * channels // (r * r), r, r, height, width))
    return reshaped(permuted(blocks, (0, 3, 1, 4, 2)), (*batch, channels // (r * r), height * r, width * r))


@api("nn.functional.pixel_unshuffle", "pixel_unshuffle")
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    r = downscale_factor
    batch, (channels, height, width) = _images("pixel_unshuffle", input, r)
    if height % r or width % r:
        raise RuntimeError(f"the factor {r} does not divide the height {height} and the width {width}")
    blocks = reshaped(input, (math.prod(batch) * channels, height // r, r, width // r, r))
    return reshaped(permuted(blocks, (0, 2, 4, 1, 3)), (*batch, channels * r * r, height // r, width // r))


@api(
    "nn.functional.channel_shuffle",
    "channel_shuffle",
    "nn.functional.native_channel_shuffle",
    "native_channel_shuffle",
)
def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    if len(input._shape) < 3 or groups < 1 or input._shape[1] % groups:
        raise RuntimeError(
            f"cannot shuffle the channels of the shape {list(input._shape)} in {groups} groups"
        )
    batch, channels, *pixels = input._shape
    blocks = reshaped(input, (batch, groups, channels // groups, math.prod(pixels)))
    return reshaped(permuted(blocks, (0, 2, 1, 3)), input._shape)
