"""Layers that pad, resample or rearrange."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.declaring import REQUIRED, F, Family, repeater, shown, variant
from tensorparity.compat.nn.module import Module, layer


class _Padding(Module):
    _axis_count: int
    _pad_mode: str

    def __init__(self, padding: Any) -> None:
        super().__init__()
        self.padding = repeater(2 * self._axis_count)(padding)

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._pad_mode)

    def extra_repr(self) -> str:
        return str(self.padding)


@layer("padding")
class _ConstantPadNd(_Padding):
    def __init__(self, padding: Any, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return shown(self, "padding value")


class _ZeroPadding(_ConstantPadNd):
    def __init__(self, padding: Any) -> None:
        super().__init__(padding, 0.0)

    extra_repr = _Padding.extra_repr


for _kind, _mode in dict(Reflection="reflect", Replication="replicate", Circular="circular").items():
    _base = variant("padding", f"_{_kind}PadNd", _Padding, _pad_mode=_mode)
    for _n in (1, 2, 3):
        variant("padding", f"{_kind}Pad{_n}d", _base, _axis_count=_n)
for _n in (1, 2, 3):
    _base = variant("padding", f"ConstantPad{_n}d", _ConstantPadNd, _axis_count=_n)
    variant("padding", f"ZeroPad{_n}d", _ZeroPadding, _base)


@layer("upsampling")
class Upsample(Module):
    def __init__(
        self,
        size: Any = None,
        scale_factor: Any = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.name, self.size, self.mode = type(self).__name__, size, mode
        if isinstance(scale_factor, tuple):
            self.scale_factor: Any = tuple(map(float, scale_factor))
        else:
            self.scale_factor = float(scale_factor) if scale_factor else None
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    def forward(self, input: Tensor) -> Tensor:
        return F.interpolate(
            input, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor
        )

    def extra_repr(self) -> str:
        return f"{shown(self, 'size' if self.scale_factor is None else 'scale_factor')}, mode={self.mode!r}"


@layer("upsampling")
class UpsamplingNearest2d(Upsample):
    def __init__(self, size: Any = None, scale_factor: Any = None) -> None:
        super().__init__(size, scale_factor, "nearest")


@layer("upsampling")
class UpsamplingBilinear2d(Upsample):
    def __init__(self, size: Any = None, scale_factor: Any = None) -> None:
        super().__init__(size, scale_factor, "bilinear", True)


_WINDOW = dict(kernel_size=REQUIRED, dilation=1, padding=0, stride=1)

Family("pixelshuffle")("PixelShuffle", "pixel_shuffle", upscale_factor=REQUIRED)
Family("pixelshuffle")("PixelUnshuffle", "pixel_unshuffle", downscale_factor=REQUIRED)
Family("channelshuffle")("ChannelShuffle", "channel_shuffle", groups=REQUIRED)
Family("fold")("Fold", "fold", output_size=REQUIRED, **_WINDOW)
Family("fold")("Unfold", "unfold", **_WINDOW)
