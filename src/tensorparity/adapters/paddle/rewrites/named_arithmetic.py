"""Functions of two or three tensors."""

from __future__ import annotations

import math
from typing import Any

import paddle

from tensorparity.adapters import rewrite

from .arithmetic import floor_divide, in_place, is_integer, minus, plus, remainder, times, true_divide
from .elementwise import exp, like
from .promotion import in_double, promoted


@rewrite("torch.add", "torch.Tensor.add")
def add(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return plus(input, other if alpha == 1 else times(other, alpha))


@rewrite("torch.sub", "torch.Tensor.sub")
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return minus(input, other if alpha == 1 else times(other, alpha))


@rewrite("torch.addcmul", "torch.Tensor.addcmul")
def addcmul(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return in_double(lambda x, y, z: x + value * y * z, input, tensor1, tensor2)


@rewrite("torch.Tensor.add_")
def add_(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return in_place(add, input, other, alpha=alpha)


@rewrite("torch.Tensor.sub_")
def sub_(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return in_place(sub, input, other, alpha=alpha)


@rewrite("torch.Tensor.div_")
def div_(input: Any, other: Any, *, rounding_mode: Any = None) -> Any:
    return in_place(div, input, other, rounding_mode=rounding_mode)


@rewrite("torch.Tensor.addcmul_")
def addcmul_(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return in_place(addcmul, input, tensor1, tensor2, value=value)


@rewrite("torch.Tensor.addcdiv_")
def addcdiv_(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return in_place(addcdiv, input, tensor1, tensor2, value=value)


@rewrite("torch.addcdiv", "torch.Tensor.addcdiv")
def addcdiv(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return in_double(lambda x, y, z: x + value * y / z, input, tensor1, tensor2)


@rewrite("torch.div", "torch.Tensor.div")
def div(input: Any, other: Any, *, rounding_mode: Any = None) -> Any:
    divide = {None: true_divide, "floor": floor_divide, "trunc": truncating_divide}[rounding_mode]
    result = divide(input, other)
    if rounding_mode and result.is_floating_point():  # joins the graph, with a gradient of 0
        return paddle.where(paddle.full([], True, "bool"), result, plus(input, other))
    return result


def truncating_divide(input: Any, other: Any) -> Any:
    def quotient(x: Any, y: Any) -> Any:
        return floor_divide(x - fmod(x, y), y) if is_integer(x) else paddle.trunc(x / y)

    return promoted(quotient, input, other)


@rewrite("torch.fmod", "torch.Tensor.fmod")
def fmod(input: Any, other: Any) -> Any:
    def rest(x: Any, y: Any) -> Any:
        y = like(y, x)
        if not is_integer(x):  # with the sign of x, the floored remainder is the truncated one
            return in_double(lambda x, y: x % paddle.where((x < 0) != (y < 0), -y, y), x, y)
        floored = remainder(x, y)
        return paddle.where((floored != 0) & ((x < 0) != (y < 0)), floored - y, floored)

    return promoted(rest, input, other)


@rewrite("torch.maximum")
def maximum(input: Any, other: Any) -> Any:
    return promoted(paddle.maximum, input, other)


@rewrite("torch.hypot", "torch.Tensor.hypot")
def hypot(input: Any, other: Any) -> Any:
    length = in_double(paddle.hypot, input, other)
    return paddle.where(input.isinf() | other.isinf(), paddle.full_like(length, math.inf), length)


@rewrite("torch.logaddexp", "torch.Tensor.logaddexp")
def logaddexp(input: Any, other: Any) -> Any:
    high, low = paddle.where(input < other, other, input), paddle.where(input < other, input, other)
    gap = paddle.where(high.isinf() & (low >= high), paddle.zeros_like(low), low - high)
    return high + paddle.log1p(exp(gap))


@rewrite("torch.xlogy", "torch.Tensor.xlogy")
def xlogy(input: Any, other: Any) -> Any:
    ignored = (input.abs() <= 0) & ((other <= 0) | other.isinf())
    return in_double(lambda x, y: x * paddle.where(ignored, paddle.ones_like(y), y).log(), input, other)


@rewrite("torch.atan2", "torch.Tensor.atan2")
def atan2(input: Any, other: Any) -> Any:
    def angle(y: Any, x: Any) -> Any:
        origin = (y.abs() <= 0) & (x.abs() <= 0)  # PyTorch's gradient there is 0
        return paddle.atan2(paddle.where(origin, y.detach(), y), paddle.where(origin, x.detach(), x))

    return in_double(angle, input, other)


@rewrite("torch.lerp", "torch.Tensor.lerp")
def lerp(input: Any, end: Any, weight: Any) -> Any:
    if input.dtype == end.dtype == paddle.float32:  # PyTorch's fused multiply-add cannot overflow midway
        return in_double(lerp, input, end, weight)
    from_start, from_end = input + weight * (end - input), end - (1 - weight) * (end - input)
    if isinstance(weight, paddle.Tensor):
        return paddle.where(weight.abs() < 0.5, from_start, from_end)
    return from_start if abs(weight) < 0.5 else from_end


@rewrite("torch.Tensor.lerp_")
def lerp_(input: Any, end: Any, weight: Any) -> Any:
    return in_place(lerp, input, end, weight)
