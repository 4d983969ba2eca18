"""Functions of two or three variables."""

from __future__ import annotations

import math
import operator
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .arithmetic import divided, in_place, minus, plus, times
from .comparison import eq, ge, gt, le, lt
from .elementwise import absolute, log1p
from .logic import where
from .promotion import broadcast, promoted, strictly


@rewrite("torch.add", "torch.Tensor.add")
def add(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return plus(input, other if alpha == 1 else times(other, alpha))


@rewrite("torch.sub", "torch.Tensor.sub")
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    return minus(input, other if alpha == 1 else times(other, alpha))


@rewrite("torch.addcmul", "torch.Tensor.addcmul")
def addcmul(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return input + value * tensor1 * tensor2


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


@rewrite("torch.div", "torch.Tensor.div", "torch.true_divide", "torch.Tensor.true_divide")
def div(input: Any, other: Any, *, rounding_mode: Any = None) -> Any:
    if rounding_mode is None:
        return strictly(operator.truediv, input, other, floating=True)
    return divided(input, other, floor={"floor": True, "trunc": False}[rounding_mode], remainder=False)


@rewrite("torch.addcdiv", "torch.Tensor.addcdiv")
def addcdiv(input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    return input + div(value * tensor1, tensor2)


@rewrite("torch.fmod", "torch.Tensor.fmod")
def fmod(input: Any, other: Any) -> Any:
    return divided(input, other, floor=False, remainder=True)


@rewrite("torch.lerp", "torch.Tensor.lerp")
def lerp(input: Any, end: Any, weight: Any) -> Any:
    from_start, from_end = input + weight * (end - input), end - (1 - weight) * (end - input)
    if isinstance(weight, jt.Var):
        return where(weight.abs() < 0.5, from_start, from_end)
    return from_start if abs(weight) < 0.5 else from_end


@rewrite("torch.Tensor.lerp_")
def lerp_(input: Any, end: Any, weight: Any) -> Any:
    return in_place(lerp, input, end, weight)


def extreme(x: Any, y: Any, y_wins: Any) -> Any:
    """NaN wins, and equal values share the gradient."""
    if not x.dtype.is_float():
        return where(y_wins(y, x), y, x)
    chosen = where(y_wins(y, x) | jt.isnan(y), y, x)
    return where(eq(x, y) & jt.isfinite(x), x + (y - x) * 0.5, chosen)


@rewrite("torch.maximum", "torch.Tensor.maximum")
def maximum(input: Any, other: Any) -> Any:
    return promoted(lambda x, y: extreme(x, y, gt), input, other)


@rewrite("torch.minimum", "torch.Tensor.minimum")
def minimum(input: Any, other: Any) -> Any:
    return promoted(lambda x, y: extreme(x, y, lt), input, other)


@rewrite("torch.fmax", "torch.Tensor.fmax")
def fmax(input: Any, other: Any) -> Any:
    return where(ge(input, other) | jt.isnan(other), input, other)


@rewrite("torch.fmin", "torch.Tensor.fmin")
def fmin(input: Any, other: Any) -> Any:
    return where(le(input, other) | jt.isnan(other), input, other)


def sign_bit(x: Any) -> Any:
    """Only a division tells -0.0 from 0.0."""
    return strictly(lambda x: (x < 0) | (1 / x < 0), x)


@rewrite("torch.copysign", "torch.Tensor.copysign")
def copysign(input: Any, other: Any) -> Any:
    return where(sign_bit(other), -absolute(input), absolute(input))


@rewrite("torch.atan2", "torch.Tensor.atan2")
def atan2(input: Any, other: Any) -> Any:
    y, x = broadcast(input, other)
    steep = gt(y.abs(), x.abs())
    short, long = jt.ternary(steep, x, y), jt.ternary(steep, y, x)
    diagonal = where((x < 0) == (y < 0), 1.0, -1.0)
    slope = where(jt.isinf(x) & jt.isinf(y), diagonal, div(short, where(eq(long, 0), math.inf, long)))
    half_turn = where(sign_bit(y), -math.pi, math.pi)
    return jt.ternary(steep, half_turn / 2 - slope.atan(), slope.atan() + half_turn * sign_bit(x))


@rewrite("torch.hypot", "torch.Tensor.hypot")
def hypot(input: Any, other: Any) -> Any:
    length = jt.hypot(input.float64(), other.float64()).cast(input.dtype)
    return where(jt.isinf(input) | jt.isinf(other), math.inf, length)


@rewrite("torch.logaddexp", "torch.Tensor.logaddexp")
def logaddexp(input: Any, other: Any) -> Any:
    high, low = where(lt(input, other), other, input), where(lt(input, other), input, other)
    total = high + log1p(where(jt.isinf(high) & eq(low, high), 0, low - high).exp())
    return where(jt.isnan(input) | jt.isnan(other), math.nan, total)


@rewrite("torch.xlogy", "torch.Tensor.xlogy")
def xlogy(input: Any, other: Any) -> Any:
    ignored = eq(input, 0) & (le(other, 0) | jt.isinf(other))
    return input * where(ignored, 1, other).log()
