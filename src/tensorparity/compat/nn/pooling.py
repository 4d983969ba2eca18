"""Pooling layers."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.declaring import REQUIRED, F, Family, repeater, shown, variant
from tensorparity.compat.nn.module import Module, layer


@layer("pooling")
class _MaxPoolNd(Module):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation = padding, dilation
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def extra_repr(self) -> str:
        return shown(self, "kernel_size stride padding dilation ceil_mode")


class _Windowed(Module):
    _holds_tuples: Any = None  # for how many axes, where PyTorch's layer keeps one size for each

    def __init__(self, kernel_size: Any, stride: Any = None, padding: Any = 0) -> None:
        super().__init__()
        sizes = kernel_size, kernel_size if stride is None else stride, padding
        kept: Any = map(repeater(self._holds_tuples), sizes) if self._holds_tuples else sizes
        self.kernel_size, self.stride, self.padding = kept

    def extra_repr(self) -> str:
        return shown(self, "kernel_size stride padding")


@layer("pooling")
class _AvgPoolNd(_Windowed):
    pass


@layer("pooling")
class _MaxUnpoolNd(_Windowed):
    def forward(self, input: Tensor, indices: Tensor, output_size: Any = None) -> Tensor:
        unpool = getattr(F, f"max_unpool{self._holds_tuples}d")
        return unpool(input, indices, self.kernel_size, self.stride, self.padding, output_size)


@layer("pooling")
class _AdaptiveAvgPoolNd(Module):
    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size


@layer("pooling")
class _AdaptiveMaxPoolNd(Module):
    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        super().__init__()
        self.output_size, self.return_indices = output_size, return_indices

    def extra_repr(self) -> str:
        return shown(self, "output_size")


_AVERAGE = dict(kernel_size=REQUIRED, stride=None, padding=0, ceil_mode=False, count_include_pad=True)
_POWER = dict(norm_type=REQUIRED, kernel_size=REQUIRED, stride=None, ceil_mode=False)

Family("pooling", _AvgPoolNd)("AvgPool1d", "avg_pool1d", **_AVERAGE)._holds_tuples = 1
for _n in (2, 3):
    Family("pooling", _AvgPoolNd)(f"AvgPool{_n}d", f"avg_pool{_n}d", **_AVERAGE, divisor_override=None)
for _n in (1, 2, 3):
    Family("pooling", _MaxPoolNd)(f"MaxPool{_n}d", f"max_pool{_n}d")
    Family("pooling", _AdaptiveAvgPoolNd)(f"AdaptiveAvgPool{_n}d", f"adaptive_avg_pool{_n}d")
    Family("pooling", _AdaptiveMaxPoolNd)(f"AdaptiveMaxPool{_n}d", f"adaptive_max_pool{_n}d")
    Family("pooling")(f"LPPool{_n}d", f"lp_pool{_n}d", **_POWER)
    variant("pooling", f"MaxUnpool{_n}d", _MaxUnpoolNd, _holds_tuples=_n)
