"""Complex numbers, as Jittor's nn.ComplexNumber: a pair of real tensors.

Jittor has no Fourier transform on the CPU. These multiply by its matrix, which takes n² steps for each row.
"""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .named_arithmetic import atan2
from .rows import axes_of

RENAMES = {
    "torch.complex": jt.nn.ComplexNumber,
    "torch.view_as_complex": jt.nn.view_as_complex,
    "torch.view_as_real": jt.nn.view_as_real,
    "torch.polar": jt.nn.polar,
    "torch.conj": jt.nn.ComplexNumber.conj,
    "torch.conj_physical": jt.nn.ComplexNumber.conj,
}


@rewrite("torch.real")
def real(input: Any) -> Any:
    return input if isinstance(input, jt.Var) else input.real


@rewrite("torch.imag")
def imag(input: Any) -> Any:
    return input.imag


@rewrite("torch.angle")
def angle(input: Any) -> Any:
    return atan2(input.imag, input.real)


def _turns(inputs: int, outputs: int, n: int) -> Any:
    """The angle by which each input enters each output."""
    rows, columns = jt.index([inputs, outputs], dtype="int64")
    pi = jt.full([inputs, outputs], -1, "float64").acos()  # a Python number would be rounded to float32
    return (rows * columns % n).float64() * pi * 2 / n


def _transform(
    input: Any, n: int | None, dim: int, norm: str | None, inverse: bool, half: bool = False
) -> Any:
    z = jt.nn.ComplexNumber(input) if isinstance(input, jt.Var) else input
    dim, last = axes_of(z.real, dim)[0], z.real.ndim - 1
    n = z.shape[dim] if n is None else n
    x, y = (part.transpose(dim, last)[..., :n].float64() for part in (z.real, z.imag))
    angles = _turns(x.shape[-1], n // 2 + 1 if half else n, n)
    cos, sin = angles.cos(), angles.sin() if inverse else -angles.sin()
    scale = n ** -{"backward": int(inverse), "ortho": 0.5, "forward": int(not inverse)}[norm or "backward"]
    parts = (x @ cos - y @ sin, x @ sin + y @ cos)
    return jt.nn.ComplexNumber(*((p * scale).cast(z.real.dtype).transpose(dim, last) for p in parts))


@rewrite("torch.fft.fft")
def fft(input: Any, n: int | None = None, dim: int = -1, norm: str | None = None) -> Any:
    return _transform(input, n, dim, norm, inverse=False)


@rewrite("torch.fft.ifft")
def ifft(input: Any, n: int | None = None, dim: int = -1, norm: str | None = None) -> Any:
    return _transform(input, n, dim, norm, inverse=True)


@rewrite("torch.fft.rfft")
def rfft(input: Any, n: int | None = None, dim: int = -1, norm: str | None = None) -> Any:
    return _transform(input, n, dim, norm, inverse=False, half=True)


@rewrite("torch.fft.fft2")
def fft2(input: Any, *, norm: str | None = None) -> Any:
    return fft(fft(input, norm=norm), dim=-2, norm=norm)


@rewrite("torch.fft.irfft")
def irfft(input: Any) -> Any:
    """Each frequency but the first and the last also stands for its mirror image."""
    last, frequency = input.shape[-1] - 1, jt.index([input.shape[-1]], 0)
    weights = 1 + ((frequency > 0) & (frequency < last)).cast(input.real.dtype)
    return ifft(jt.nn.ComplexNumber(input.real * weights, input.imag * weights), 2 * last).real


def _shifted(input: Any, dim: Any, sign: int) -> Any:
    for axis in axes_of(input, dim) if input.numel() else ():
        size = input.shape[axis]
        input = input[(slice(None),) * axis + ((jt.index([size], 0) + (size - sign * (size // 2))) % size,)]
    return input


@rewrite("torch.fft.fftshift")
def fftshift(input: Any, dim: Any = None) -> Any:
    return _shifted(input, dim, 1)


@rewrite("torch.fft.ifftshift")
def ifftshift(input: Any, dim: Any = None) -> Any:
    return _shifted(input, dim, -1)


@rewrite("torch.fft.fftfreq")
def fftfreq(n: int, d: float = 1.0) -> Any:
    return ((jt.arange(n) + n // 2) % n - n // 2).float32() / (n * d)


@rewrite("torch.fft.rfftfreq")
def rfftfreq(n: int, d: float = 1.0) -> Any:
    return jt.arange(n // 2 + 1).float32() / (n * d)
