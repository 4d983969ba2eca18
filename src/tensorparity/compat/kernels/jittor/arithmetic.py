"""Arithmetic on two variables of one dtype, or on a variable and a Python number."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.kernels.jittor.elementwise import reciprocal
from tensorparity.compat.kernels.jittor.formulas import exact, number, right, select

_fmod = exact("fmod(x, y)")
_remainder = exact("T r = fmod(x, y); result[i0] = r != 0 && (r < 0) != (y < 0) ? r + y : r;")
_truncating_divide = exact("trunc(x / y)")
_floor_divide = exact(
    "T r = fmod(x, y), q = (x - r) / y - (r != 0 && (r < 0) != (y < 0));"
    "result[i0] = y == 0 ? x / y : q == 0 ? copysign(T(0), x / y) : floor(q) + (q - floor(q) > 0.5);"
)
_power = exact("pow(x, y)")


def add(x: Any, y: Any) -> Any:
    return number(x, y) + right(y, x)


def subtract(x: Any, y: Any) -> Any:
    return number(x, y) - right(y, x)


def multiply(x: Any, y: Any) -> Any:
    return number(x, y) * right(y, x)


def divide(x: Any, y: Any) -> Any:
    if type(x) is float:  # code that masks the infinities of `1 / degree` must find them
        return reciprocal(y) if x == 1 else reciprocal(y) * right(x, y)
    return x / right(y, x)


def negative(x: Any) -> Any:
    return -x


def square(x: Any) -> Any:
    return x * x


def power(x: Any, y: Any) -> Any:
    return x ** right(y, x) if type(y) is float else _power(x, y)


def _truncated(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """The quotient and remainder of integers as in C, and where flooring gives others."""
    divisor = select(y == -1, 1, y)  # the lowest integer over -1 kills the process
    rest = x % divisor
    return x // divisor * select(y == -1, y, 1), rest, (rest != 0) & ((x < 0) != (y < 0))


def floor_divide(x: Any, y: Any) -> Any:
    if x.dtype.is_float():
        return _floor_divide(x, y)
    quotient, _, differs = _truncated(x, y)
    return quotient - differs.cast(x.dtype)


def truncating_divide(x: Any, y: Any) -> Any:
    return _truncating_divide(x, y) if x.dtype.is_float() else _truncated(x, y)[0]


def remainder(x: Any, y: Any) -> Any:
    if x.dtype.is_float():
        return _remainder(x, y)
    _, rest, differs = _truncated(x, y)
    return select(differs, rest + y, rest)


def fmod(x: Any, y: Any) -> Any:
    return _fmod(x, y) if x.dtype.is_float() else _truncated(x, y)[1]
