"""Trigonometric and hyperbolic functions, and the rarer functions of two tensors."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import Operand, broadcast_shapes, pointwise, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.core.views import expanded
from tensorparity.compat.ops.along_axes import named_result
from tensorparity.compat.ops.promoting import (
    Formula,
    Kernel,
    differentiated,
    export_in_place,
    flat,
    in_double,
    promoted,
    real_only,
    tensor_only,
    unary,
    with_rules,
)

kernel = kernels("special")
Frexp = named_result("frexp", "mantissa exponent")


def _with_slope(function: Kernel, input: Tensor, slope: Formula) -> Tensor:
    if tensor_only(input)._dtype.is_complex:
        return unary(function, input)
    return in_double(differentiated(function, lambda g, x: g * slope(x)), input)


@api("sin", method=True, inplace=True, out=True)
def sin(input: Tensor) -> Tensor:
    return unary(kernel.sin, input)


@api("cos", method=True, inplace=True, out=True)
def cos(input: Tensor) -> Tensor:
    return unary(kernel.cos, input)


@api("tan", method=True, inplace=True, out=True)
def tan(input: Tensor) -> Tensor:
    return _with_slope(kernel.tan, input, lambda x: tan(x).square() + 1)


@api("asin", "arcsin", method=True, inplace=True, out=True)
def asin(input: Tensor) -> Tensor:
    return _with_slope(kernel.asin, input, lambda x: (1 - x * x).rsqrt())


@api("acos", "arccos", method=True, inplace=True, out=True)
def acos(input: Tensor) -> Tensor:
    return _with_slope(kernel.acos, input, lambda x: -(1 - x * x).rsqrt())


@api("atan", "arctan", method=True, inplace=True, out=True)
def atan(input: Tensor) -> Tensor:
    return _with_slope(kernel.atan, input, lambda x: 1 / (x * x + 1))


@api("sinh", method=True, inplace=True, out=True)
def sinh(input: Tensor) -> Tensor:
    return _with_slope(kernel.sinh, input, cosh)


@api("cosh", method=True, inplace=True, out=True)
def cosh(input: Tensor) -> Tensor:
    return _with_slope(kernel.cosh, input, sinh)


@api("asinh", "arcsinh", method=True, inplace=True, out=True)
def asinh(input: Tensor) -> Tensor:
    return _with_slope(kernel.asinh, input, lambda x: (x * x + 1).rsqrt())


@api("acosh", "arccosh", method=True, inplace=True, out=True)
def acosh(input: Tensor) -> Tensor:
    return _with_slope(kernel.acosh, input, lambda x: (x * x - 1).rsqrt())


@api("atanh", "arctanh", method=True, inplace=True, out=True)
def atanh(input: Tensor) -> Tensor:
    return _with_slope(kernel.atanh, input, lambda x: 1 / (1 - x * x))


@api("sinc", "special.sinc", method=True, inplace=True, out=True)
def sinc(input: Tensor) -> Tensor:
    def formula(x: Tensor) -> Tensor:
        angle = x.masked_fill(x == 0, 1) * math.pi
        return (angle.sin() / angle).masked_fill(x == 0, 1)

    return in_double(formula, tensor_only(input))


@api("deg2rad", method=True, inplace=True, out=True)
def deg2rad(input: Tensor) -> Tensor:
    return tensor_only(input) * (math.pi / 180)


@api("rad2deg", method=True, inplace=True, out=True)
def rad2deg(input: Tensor) -> Tensor:
    return tensor_only(input) * (180 / math.pi)


def _broadcast(function: Kernel) -> Formula:
    """For a kernel that takes one shape, and nothing empty."""

    def formula(x: Tensor, y: Tensor) -> Tensor:
        shape = broadcast_shapes(x._shape, y._shape)
        return x + y if 0 in shape else pointwise(function, expanded(x, shape), expanded(y, shape))

    return formula


def _over_squared_length(top: Tensor, x: Tensor, y: Tensor) -> Tensor:
    squared = x * x + y * y
    return top / squared.masked_fill(squared == 0, 1)


@api("atan2", "arctan2", method=True, inplace=True, out=True)
def atan2(input: Tensor, other: Tensor) -> Tensor:
    real_only("atan2", input, other)
    formula = with_rules(
        _broadcast(kernel.atan2),
        lambda g, y, x: _over_squared_length(g * x, x, y),
        lambda g, y, x: _over_squared_length(-g * y, x, y),
    )
    return in_double(formula, tensor_only(input), tensor_only(other))


def _length(x: Tensor, y: Tensor) -> Tensor:
    long, short = x.abs().maximum(y.abs()), x.abs().minimum(y.abs())
    ratio = short / long.masked_fill(long == 0, 1)
    return (long * (ratio * ratio + 1).sqrt()).masked_fill(x.isinf() | y.isinf(), math.inf)


@api("hypot", method=True, inplace=True, out=True)
def hypot(input: Tensor, other: Tensor) -> Tensor:
    real_only("hypot", input, other)
    formula = with_rules(
        _length, lambda g, x, y: g * (x / hypot(x, y)), lambda g, x, y: g * (y / hypot(x, y))
    )
    return in_double(formula, tensor_only(input), tensor_only(other))


@api("copysign", method=True, inplace=True, out=True)
def copysign(input: Tensor, other: Operand) -> Tensor:
    def turned(x: Tensor, y: Tensor) -> Tensor:
        return x.where(x.signbit() == y.signbit(), -x)

    def rule(gradient: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return gradient.where(x.signbit() == y.signbit(), -gradient).masked_fill(x == 0, 0)

    return promoted(with_rules(turned, rule, flat), tensor_only(input), other)


@api("nextafter", method=True, inplace=True, out=True)
def nextafter(input: Tensor, other: Tensor) -> Tensor:
    if input._dtype.itemsize < 4 or not input._dtype.is_floating_point:
        raise not_supported(f"torch.nextafter of {input._dtype}")
    formula = with_rules(_broadcast(kernel.nextafter), lambda g, x, y: g.masked_fill(x == y, 0), flat)
    return promoted(formula, input, tensor_only(other))


@api("ldexp", method=True, inplace=True, out=True)
def ldexp(input: Tensor, other: Tensor) -> Tensor:
    return in_double(lambda x, y: x * 2.0**y, tensor_only(input), tensor_only(other))


@api("frexp", method=True, out=True)
def frexp(input: Tensor) -> Any:
    if not input._dtype.is_floating_point:
        raise RuntimeError(f"frexp takes floats, not {input._dtype}")
    size = input.detach().double().abs()
    is_plain = size.isfinite() & (size != 0)
    size = size.where(is_plain, 0.5)
    exponent = size.log2().floor() + 1
    rest = _halved(size, exponent)  # next to a power of two, the logarithm may have been rounded across it
    exponent = exponent + (rest >= 1).double() - (rest < 0.5).double()
    return Frexp(_halved(input.double(), exponent).to(input._dtype), exponent.int())


def _halved(x: Tensor, times: Tensor) -> Tensor:
    """In two steps, since the whole power may be out of range."""
    half = (times * 0.5).floor()
    return x * 2.0**-half * 2.0 ** (half - times)


@api("gcd", method=True, inplace=True, out=True)
def gcd(input: Tensor, other: Tensor) -> Tensor:
    if result_type(input, other).kind != dtypes.INTEGER:
        raise NotImplementedError(f"gcd takes integers, not {result_type(input, other)}")
    return promoted(_broadcast(kernel.gcd), tensor_only(input), tensor_only(other), floats=False)


@api("lcm", method=True, inplace=True, out=True)
def lcm(input: Tensor, other: Tensor) -> Tensor:
    return (input // gcd(input, other).clamp(min=1) * other).abs()


export_in_place("sin cos tan asin arcsin acos arccos atan arctan sinh cosh sinc deg2rad rad2deg")
export_in_place("asinh arcsinh acosh arccosh atanh arctanh ldexp gcd lcm")
