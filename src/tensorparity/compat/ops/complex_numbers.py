"""Complex tensors and their parts."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, floating
from tensorparity.compat.core.registry import api, export_value
from tensorparity.compat.core.tensor import Shape, Step, Tensor, call, native, view_of, wrap
from tensorparity.compat.core.views import expanded, reshaped, strides_of, unless_contiguous
from tensorparity.compat.ops.along_axes import widest, zeros_from

kernel = kernels("complex_numbers")


def _relabelled(tensor: Tensor, shape: Shape, dtype: dtypes.dtype) -> Tensor:
    """A pair is a real tensor with one more axis."""
    value = native(tensor)
    return wrap(value, shape, dtype, tensor._node)


def _as_real(z: Tensor) -> Tensor:
    if z._dtype.is_paired:
        return _relabelled(reshaped(z, z._shape), (*z._shape, 2), z._dtype.to_real())
    return torch.stack([_part(z, 0), _part(z, 1)], -1)


def _as_complex(pairs: Tensor) -> Tensor:
    dtype = pairs._dtype.to_complex()
    if dtype.is_paired:
        return _relabelled(reshaped(pairs, pairs._shape), pairs._shape[:-1], dtype)
    return complex(*pairs.unbind(-1))


def _part(z: Tensor, which: int) -> Tensor:
    held = _relabelled(z, (*z._shape, 2), z._dtype.to_real()) if z._dtype.is_paired else z
    return call(kernel.part, held, which, shape=z._shape)


def _require_parts(name: str, *parts: Tensor) -> None:
    if parts[0]._dtype not in (dtypes.float32, dtypes.float64) or parts[0]._dtype is not parts[-1]._dtype:
        raise RuntimeError(f"{name} takes float32 or float64 alone, not {[part._dtype for part in parts]}")


def _require_complex(name: str, input: Tensor) -> None:
    if not input._dtype.is_complex:
        raise RuntimeError(f"{name} takes a complex tensor, not one of {input._dtype}")


@api("complex", out=True)
def complex(real: Tensor, imag: Tensor) -> Tensor:
    _require_parts("complex", real, imag)
    shape, paired = broadcast_shapes(real._shape, imag._shape), real._dtype.to_complex().is_paired
    joined = call(kernel.joined, expanded(real, shape), expanded(imag, shape), shape=shape, paired=paired)
    return joined if shape else reshaped(joined, ())


@api("polar", out=True)
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    _require_parts("polar", abs, angle)
    return complex(abs * angle.cos(), abs * angle.sin())


@api("view_as_real", aliases=True)
def view_as_real(input: Tensor) -> Tensor:
    _require_complex("view_as_real", input)
    strides = unless_contiguous((*input._shape, 2), (*(2 * stride for stride in strides_of(input)), 1))
    return view_of(input, Step(_as_real, lambda whole, part: _as_complex(part)), strides)


@api("view_as_complex", aliases=True)
def view_as_complex(input: Tensor) -> Tensor:
    _require_parts("view_as_complex", input)
    if input._shape[-1:] != (2,):
        raise RuntimeError(f"view_as_complex needs a last axis of size 2, unlike {list(input._shape)}")
    strides = unless_contiguous(input._shape[:-1], tuple(stride // 2 for stride in strides_of(input)[:-1]))
    return view_of(input, Step(_as_complex, lambda whole, part: _as_real(part)), strides)


def _view_of_part(z: Tensor, which: int) -> Tensor:
    def replaced(whole: Tensor, part: Tensor) -> Tensor:
        return complex(_part(whole, 0), part) if which else complex(part, _part(whole, 1))

    strides = unless_contiguous(z._shape, tuple([2 * stride for stride in strides_of(z)]))
    return view_of(z, Step(lambda whole: _part(whole, which), replaced), strides)


@api("real", aliases=True)
def real(input: Tensor) -> Tensor:
    return _view_of_part(input, 0) if input._dtype.is_complex else input


@api("imag", aliases=True)
def imag(input: Tensor) -> Tensor:
    _require_complex("imag", input)
    return _view_of_part(input, 1)


def _assignable(part: Any) -> property:
    return property(part, lambda self, value: part(self).__setitem__(..., value))


export_value(_assignable(real), "Tensor.real")
export_value(_assignable(imag), "Tensor.imag")


@api("conj_physical", method=True, inplace=True, out=True, aliases=True)
def conj_physical(input: Tensor) -> Tensor:
    if not input._dtype.is_complex:
        return input
    return call(kernel.conjugate, input, shape=input._shape, paired=input._dtype.is_paired)


@api("conj", method=True, aliases=True)
def conj(input: Tensor) -> Tensor:
    """A copy, where PyTorch gives a view that is conjugated when read."""
    return conj_physical(input)


@api("resolve_conj", "resolve_neg", method=True, aliases=True)
def resolved(input: Tensor) -> Tensor:
    return input


@api("is_conj", "is_neg", method=True)
def is_unresolved(input: Tensor) -> bool:
    return resolved(input) is not input


@api("angle", method=True, out=True)
def angle(input: Tensor) -> Tensor:
    if not input._dtype.is_complex:
        x = cast(input, floating(input._dtype))
        return torch.where(x.isnan(), math.nan, cast(x < 0, x._dtype) * math.pi) + zeros_from(x)
    x, y = widest(input.real), widest(input.imag)  # the gradient divides by the squared size
    is_origin = (x == 0) & (y == 0)  # where the gradient is 0, and the signs of the zeros decide
    x, y = torch.where(is_origin, 1 - 2 * x.signbit(), x), torch.where(is_origin, y.detach(), y)
    return cast(torch.atan2(y, x), input._dtype.to_real())
