"""Arithmetic on complex tensors that are held as pairs of real ones."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import as_tensor_of, cast, dtype_of_number, result_type
from tensorparity.compat.core.registry import for_pairs
from tensorparity.compat.core.tensor import Tensor, call, constant
from tensorparity.compat.ops.along_axes import kernel, widest


def _is_complex(value: Any) -> bool:
    return (value._dtype if isinstance(value, Tensor) else dtype_of_number(value)).is_complex


def _pairs(*values: Any) -> list[Tensor]:
    """In their common dtype. A real value has a last axis of 1."""
    dtype = result_type(*values)
    return [
        torch.view_as_real(as_tensor_of(value, dtype))
        if _is_complex(value)
        else as_tensor_of(value, dtype.to_real()).unsqueeze(-1)
        for value in values
    ]


def _parts(*values: Any) -> list[Tensor]:
    dtype = result_type(*values)
    return [part for z in (as_tensor_of(value, dtype) for value in values) for part in (z.real, z.imag)]


@for_pairs("add")
def add(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    dtype = result_type(input, other)
    x, y = _pairs(as_tensor_of(input, dtype), as_tensor_of(other if alpha == 1 else other * alpha, dtype))
    return torch.view_as_complex(x + y)


@for_pairs("sub")
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Tensor:
    dtype = result_type(input, other)
    x, y = _pairs(as_tensor_of(input, dtype), as_tensor_of(other if alpha == 1 else other * alpha, dtype))
    return torch.view_as_complex(x - y)


@for_pairs("neg")
def neg(input: Tensor) -> Tensor:
    return torch.view_as_complex(-torch.view_as_real(input))


@for_pairs("mul")
def mul(input: Any, other: Any) -> Tensor:
    if not (_is_complex(input) and _is_complex(other)):
        return torch.view_as_complex(torch.mul(*_pairs(input, other)))
    a, b, c, d = _parts(input, other)
    return torch.complex(a * c - b * d, a * d + b * c)


@for_pairs("true_divide")
def true_divide(input: Any, other: Any) -> Tensor:
    if not _is_complex(other):
        return torch.view_as_complex(torch.div(*_pairs(input, other)))
    a, b, c, d = _parts(input, other)
    scale = constant(c).abs() + constant(d).abs()  # keeps the squares in range
    c, d = c / scale, d / scale
    size = (c * c + d * d) * scale
    return torch.complex((a * c + b * d) / size, (b * c - a * d) / size)


@for_pairs("reciprocal")
def reciprocal(input: Tensor) -> Tensor:
    return true_divide(1, input)


@for_pairs("abs")
def abs(input: Tensor) -> Tensor:
    x, y = widest(input.real), widest(input.imag)
    return cast(call(kernel.root, x * x + y * y, shape=input._shape), input._dtype.to_real())


@for_pairs("exp")
def exp(input: Tensor) -> Tensor:
    return torch.polar(input.real.exp(), input.imag)


@for_pairs("log")
def log(input: Tensor) -> Tensor:
    return torch.complex(abs(input).log(), input.angle())


@for_pairs("sqrt")
def sqrt(input: Tensor) -> Tensor:
    return torch.polar(abs(input).sqrt(), input.angle() * 0.5)


@for_pairs("pow")
def pow(input: Any, exponent: Any) -> Tensor:
    z = as_tensor_of(input, result_type(input, exponent))
    if isinstance(exponent, int | float) and exponent in (1, 2, 3):
        return z if exponent == 1 else mul(z, pow(z, exponent - 1))
    if not _is_complex(exponent):
        return torch.polar(abs(z) ** exponent, z.angle() * exponent)
    return exp(mul(log(z), exponent))


@for_pairs("sin")
def sin(input: Tensor) -> Tensor:
    x, y = _parts(input)
    return torch.complex(x.sin() * y.cosh(), x.cos() * y.sinh())


@for_pairs("cos")
def cos(input: Tensor) -> Tensor:
    x, y = _parts(input)
    return torch.complex(x.cos() * y.cosh(), -x.sin() * y.sinh())
