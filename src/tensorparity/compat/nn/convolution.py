"""Convolution layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn import init
from tensorparity.compat.nn.declaring import F, repeater, shown, variant
from tensorparity.compat.nn.init import new_parameter
from tensorparity.compat.nn.module import Module, layer

Sizes = int | Sequence[int]


@layer("conv")
class _ConvNd(Module):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Shape,
        stride: Shape,
        padding: Any,
        dilation: Shape,
        transposed: bool,
        output_padding: Shape,
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError(f"{in_channels} and {out_channels} channels do not divide into {groups} groups")
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(
                f"padding_mode must be zeros, reflect, replicate or circular, not {padding_mode!r}"
            )
        self.in_channels, self.out_channels, self.kernel_size = in_channels, out_channels, kernel_size
        self.stride, self.padding, self.dilation, self.transposed = stride, padding, dilation, transposed
        self.output_padding, self.groups, self.padding_mode = output_padding, groups, padding_mode
        self._reversed_padding_repeated_twice = _margins(padding, kernel_size, stride, dilation)
        whole, grouped = (in_channels, out_channels) if transposed else (out_channels, in_channels)
        self.weight = new_parameter(whole, grouped // groups, *kernel_size, device=device, dtype=dtype)
        self.register_parameter(
            "bias", new_parameter(out_channels, device=device, dtype=dtype) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.reset_by_fan_in(self.weight, self.bias)

    def extra_repr(self) -> str:
        usual = dict(padding=0, dilation=1, output_padding=0)
        names = [name for name, value in usual.items() if set(getattr(self, name)) != {value}]
        names += ["groups"] * (self.groups != 1)
        parts = [f"{self.in_channels}, {self.out_channels}", shown(self, ["kernel_size", "stride", *names])]
        parts += ["bias=False"] * (self.bias is None)
        parts += [shown(self, "padding_mode")] * (self.padding_mode != "zeros")
        return ", ".join(parts)


def _margins(padding: Any, kernel_size: Shape, stride: Shape, dilation: Shape) -> list[int]:
    """In the order of `F.pad`."""
    if not isinstance(padding, str):
        return [size for size in padding[::-1] for _ in range(2)]
    if padding not in ("same", "valid"):
        raise ValueError(f"padding must be 'same', 'valid' or sizes, not {padding!r}")
    if padding == "same" and set(stride) != {1}:
        raise ValueError("padding='same' needs a stride of 1")
    totals = [
        gap * (size - 1) * (padding == "same") for gap, size in zip(dilation, kernel_size, strict=False)
    ]
    return [side for total in totals[::-1] for side in (total // 2, total - total // 2)]


class _Convolution(_ConvNd):
    _axis_count: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = repeater(self._axis_count)
        margins = padding if isinstance(padding, str) else each(padding)
        window = each(kernel_size), each(stride), margins, each(dilation)
        super().__init__(
            in_channels, out_channels, *window, False, each(0), groups, bias, padding_mode, device, dtype
        )

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            input, padding = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode), 0
        convolve = getattr(F, f"conv{self._axis_count}d")
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


@layer("conv")
class _ConvTransposeNd(_ConvNd):
    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Shape,
        padding: Shape,
        kernel_size: Shape,
        num_spatial_dims: int,
        dilation: Shape | None = None,
    ) -> Sequence[int]:
        if output_size is None:
            return self.output_padding
        if len(output_size) not in (num_spatial_dims, input.dim()):
            raise ValueError(
                f"output_size must have {num_spatial_dims} or {input.dim()} sizes: {output_size}"
            )
        extras = []
        for at in range(-num_spatial_dims, 0):
            span = (dilation[at] if dilation else 1) * (kernel_size[at] - 1) + 1
            least = (input._shape[at] - 1) * stride[at] - 2 * padding[at] + span
            if not least <= output_size[at] < least + stride[at]:
                raise ValueError(
                    f"an output size of {output_size[at]} is not in {least} to {least + stride[at] - 1}"
                )
            extras.append(output_size[at] - least)
        return extras


class _TransposedConvolution(_ConvTransposeNd):
    _axis_count: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if padding_mode != "zeros":
            raise ValueError(f"a transposed convolution pads only with zeros, not by {padding_mode!r}")
        each = repeater(self._axis_count)
        window = each(kernel_size), each(stride), each(padding), each(dilation), True, each(output_padding)
        super().__init__(in_channels, out_channels, *window, groups, bias, padding_mode, device, dtype)

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        stride, padding, count = self.stride, self.padding, self._axis_count
        extra = self._output_padding(
            input, output_size, stride, padding, self.kernel_size, count, self.dilation
        )
        convolve = getattr(F, f"conv_transpose{count}d")
        return convolve(input, self.weight, self.bias, stride, padding, extra, self.groups, self.dilation)


LAYERS = [
    variant("conv", f"{name}{count}d", base, _axis_count=count)
    for name, base in dict(Conv=_Convolution, ConvTranspose=_TransposedConvolution).items()
    for count in (1, 2, 3)
]
