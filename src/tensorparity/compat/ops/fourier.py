"""`torch.fft`. Each transform is made of transforms along one axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import axes, cast, filled, floating, from_array
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.along_axes import Dims, as_runs
from tensorparity.compat.ops.creation import dtype_or, finished

kernel = kernels("fourier")
Sizes = Sequence[int] | None
Plan = list[tuple[int, int]]  # each axis, and the length of the signal along it
Transform = Callable[[Tensor, Plan, str], Tensor]
_OPPOSITE = dict(backward="forward", ortho="ortho", forward="backward")


def _runs(input: Tensor, at: int, length: int) -> Tensor:
    """Cut, or padded with zeros."""
    runs = as_runs(input, at)
    outer, present, inner = runs._shape
    if present < length:
        return torch.cat([runs, filled((outer, length - present, inner), 0, runs._dtype)], 1)
    return runs.narrow(1, 0, length) if present > length else runs


def _like(input: Tensor, at: int, runs: Tensor) -> Tensor:
    return reshaped(runs, (*input._shape[:at], runs._shape[1], *input._shape[at + 1 :]))


def _complex(input: Tensor, plan: Plan, norm: str, inverse: bool = False) -> Tensor:
    z = cast(input, input._dtype.to_complex())
    for at, length in plan:
        z = _like(
            z, at, call(kernel.transform, _runs(z, at, length), inverse, norm, paired=z._dtype.is_paired)
        )
    return z


def _inverse(input: Tensor, plan: Plan, norm: str) -> Tensor:
    return _complex(input, plan, norm, inverse=True)


def _from_real(input: Tensor, plan: Plan, norm: str) -> Tensor:
    if input._dtype.is_complex:
        raise RuntimeError(f"this transform takes a real tensor, not one of {input._dtype}")
    at, length = plan[-1]
    half = call(kernel.half_spectrum, _runs(input, at, length), norm, paired=dtypes.complex64.is_paired)
    return _complex(_like(input, at, half), plan[:-1], norm)


def _to_real(input: Tensor, plan: Plan, norm: str) -> Tensor:
    (at, length), z = plan[-1], _inverse(input, plan[:-1], norm)
    half = _runs(z, at, length // 2 + 1)
    held = torch.view_as_real(half) if half._dtype.is_paired else half
    return _like(z, at, call(kernel.real_signal, held, length, norm))


def _from_hermitian(input: Tensor, plan: Plan, norm: str) -> Tensor:
    return _to_real(input.conj(), plan, _OPPOSITE[norm])


def _to_hermitian(input: Tensor, plan: Plan, norm: str) -> Tensor:
    return _from_real(input, plan, _OPPOSITE[norm]).conj()


def _plan(input: Tensor, s: Sizes, dim: Dims, ends_real: bool) -> Plan:
    over = axes(range(-len(s), 0) if dim is None and s is not None else dim, len(input._shape))
    if not over or (s is not None and len(s) != len(over)):
        raise RuntimeError(f"a transform needs one or more axes, and a size for each: dim={dim}, s={s}")
    usual = [input._shape[at] for at in over]
    usual[-1] = 2 * (usual[-1] - 1) if ends_real else usual[-1]
    lengths = usual if s is None else [u if n == -1 else int(n) for n, u in zip(s, usual, strict=True)]
    if min(lengths) < 1 or not math.prod(n for at, n in enumerate(input._shape) if at not in over):
        raise RuntimeError(f"cannot transform the shape {list(input._shape)} over {lengths} points")
    return list(zip(over, lengths, strict=True))


def _define(name: str, transform: Transform, ends_real: bool = False) -> None:
    @api(f"fft.{name}n", out=True)
    def along_many(input: Tensor, s: Sizes = None, dim: Dims = None, norm: str | None = None) -> Tensor:
        if norm is not None and norm not in _OPPOSITE:
            raise RuntimeError(f"norm is 'backward', 'ortho' or 'forward', not {norm!r}")
        if (dtype := floating(input._dtype)).itemsize < 4:
            raise RuntimeError(f"a transform does not take {dtype}")
        return transform(cast(input, dtype), _plan(input, s, dim, ends_real), norm or "backward")

    @api(f"fft.{name}2", out=True)
    def along_two(input: Tensor, s: Sizes = None, dim: Dims = (-2, -1), norm: str | None = None) -> Tensor:
        return along_many(input, s, dim, norm)

    @api(f"fft.{name}", out=True)
    def along_one(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
        if n is not None and n < 1:
            raise RuntimeError(f"cannot transform over {n} points")
        return along_many(input, None if n is None else [n], dim, norm)


_define("fft", _complex)
_define("ifft", _inverse)
_define("rfft", _from_real)
_define("irfft", _to_real, ends_real=True)
_define("hfft", _from_hermitian, ends_real=True)
_define("ihfft", _to_hermitian)


def _shifted(input: Tensor, dim: Dims, sign: int) -> Tensor:
    over = axes(dim, len(input._shape))
    return input.roll([sign * (input._shape[at] // 2) for at in over], over) if over else input


@api("fft.fftshift")
def fftshift(input: Tensor, dim: Dims = None) -> Tensor:
    return _shifted(input, dim, 1)


@api("fft.ifftshift")
def ifftshift(input: Tensor, dim: Dims = None) -> Tensor:
    return _shifted(input, dim, -1)


def _frequencies(counts: Any, n: int, d: float, dtype: Any) -> Tensor:
    if n < 0 or dtype_or(dtype).kind < dtypes.FLOATING:
        raise RuntimeError("frequencies need n >= 0 and a floating point or complex dtype")
    with np.errstate(all="ignore"):
        return from_array(counts / np.float64(n * d), dtype_or(dtype))


@api("fft.fftfreq", out=True)
def fftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    counts = np.roll(np.arange(n) - n // 2, -(n // 2))
    return finished(_frequencies(counts, n, d, dtype), layout, device, pin_memory, requires_grad)


@api("fft.rfftfreq", out=True)
def rfftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    return finished(
        _frequencies(np.arange(n // 2 + 1), n, d, dtype), layout, device, pin_memory, requires_grad
    )
