"""Linear maps, convolutions and patches. Images have two or three spatial axes."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.base import custom
from tensorparity.compat.kernels.paddle.detour import Detour
from tensorparity.compat.kernels.windows import Windows


def linear(x: Any, weight: Any, bias: Any) -> Any:
    output = paddle.matmul(x, weight, transpose_y=True)
    return output if bias is None else output + bias


def _options(windows: Windows, groups: int) -> dict[str, Any]:
    steps = dict(stride=windows.stride, padding=windows.padding, dilation=windows.dilation)
    return {name: list(values) for name, values in steps.items()} | {"groups": groups}


def _conv(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    return (F.conv2d if x.ndim == 4 else F.conv3d)(x, weight, bias, **_options(windows, groups))


def _conv_transpose(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    function = F.conv2d_transpose if x.ndim == 4 else F.conv3d_transpose
    extra = [-reach for reach in windows.overhang()]
    return function(x, weight, bias, output_padding=extra if any(extra) else 0, **_options(windows, groups))


def conv(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    if groups == 1 or weight.shape[1] > 1:  # only the depthwise kernel lacks a second derivative
        return _conv(x, weight, bias, windows, groups)
    return _twice_differentiable(_conv, _conv_transpose, x, weight, bias, windows, groups)


def conv_transpose(x: Any, weight: Any, bias: Any, windows: Windows, groups: int) -> Any:
    return _twice_differentiable(_conv_transpose, _conv, x, weight, bias, windows, groups)


def _twice_differentiable(kernel: Any, adjoint: Any, x: Any, weight: Any, bias: Any, *options: Any) -> Any:
    def rule(incoming: Any, native: list[Any]) -> list[Any]:
        def of_weight(later: list[Any]) -> list[Any]:
            return [adjoint(incoming, later[0], None, *options), kernel(x, later[0], None, *options)]

        return [adjoint(incoming, weight, None, *options), *custom([x, incoming], native[1:], of_weight)]

    detour = Detour(rule, builds_on_native=True)
    output = detour.leave(kernel(*detour.enter(x, weight), None, *options))
    return output if bias is None else output + bias.reshape([-1] + [1] * (x.ndim - 2))


def _steps(windows: Windows) -> list[list[int]]:
    return [list(values) for values in (windows.kernel, windows.stride, windows.padding, windows.dilation)]


def _unfold(x: Any, windows: Windows) -> Any:
    return F.unfold(x, *_steps(windows))


def _fold(x: Any, windows: Windows) -> Any:
    return F.fold(x, list(windows.sizes), *_steps(windows))


def unfold(x: Any, windows: Windows) -> Any:
    detour = Detour(lambda incoming: [_fold(incoming, windows)])
    return detour.leave(_unfold(detour.enter(x)[0], windows))


def fold(x: Any, windows: Windows) -> Any:
    detour = Detour(lambda incoming: [_unfold(incoming, windows)])
    return detour.leave(_fold(detour.enter(x)[0], windows))
