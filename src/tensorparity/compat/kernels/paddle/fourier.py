"""Fourier transforms along the middle axis of three. `norm` says which direction divides by the length."""

from __future__ import annotations

from typing import Any

import paddle


def transform(z: Any, inverse: bool, norm: str) -> Any:
    return (paddle.fft.ifft if inverse else paddle.fft.fft)(z, axis=1, norm=norm)


def half_spectrum(x: Any, norm: str) -> Any:
    return paddle.fft.rfft(x, axis=1, norm=norm)


def real_signal(z: Any, length: int, norm: str) -> Any:
    """From the `length // 2 + 1` frequencies that are not negative."""
    return paddle.fft.irfft(z, length, axis=1, norm=norm)
