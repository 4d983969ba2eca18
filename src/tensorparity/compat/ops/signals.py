"""Windows, and the short-time Fourier transform."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import filled, from_array
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.creation import dtype_or, finished

Curve = Callable[[Any], Any]  # the height at each position from 0 to 1


def _window(curve: Curve, length: int, periodic: bool, dtype: Any, *placing: Any) -> Tensor:
    if length < 0 or not dtype_or(dtype).is_floating_point:
        raise RuntimeError("a window needs a length of 0 or more, and a floating point dtype")
    heights = np.ones(length) if length < 2 else curve(np.arange(length) / (length - (not periodic)))
    return finished(from_array(heights, dtype_or(dtype)), *placing)


def _cosines(*weights: float) -> Curve:
    return lambda x: sum(weight * np.cos(2 * np.pi * order * x) for order, weight in enumerate(weights))


def _define(name: str, curve: Curve) -> None:
    @api(name)
    def window(
        window_length: int, periodic: bool = True, *, dtype: Any = None, layout: Any = None,
        device: Any = None, pin_memory: bool = False, requires_grad: bool = False,
    ) -> Tensor:  # fmt: skip
        return _window(curve, window_length, periodic, dtype, layout, device, pin_memory, requires_grad)


_define("hann_window", _cosines(0.5, -0.5))
_define("blackman_window", _cosines(0.42, -0.5, 0.08))
_define("bartlett_window", lambda x: 1 - abs(2 * x - 1))


@api("hamming_window")
def hamming_window(
    window_length: int, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, *, dtype: Any = None,
    layout: Any = None, device: Any = None, pin_memory: bool = False, requires_grad: bool = False,
) -> Tensor:  # fmt: skip
    curve = _cosines(alpha, -beta)
    return _window(curve, window_length, periodic, dtype, layout, device, pin_memory, requires_grad)


@api("kaiser_window")
def kaiser_window(
    window_length: int, periodic: bool = True, beta: float = 12.0, *, dtype: Any = None, layout: Any = None,
    device: Any = None, pin_memory: bool = False, requires_grad: bool = False,
) -> Tensor:  # fmt: skip
    def curve(x: Any) -> Any:
        return np.i0(2 * beta * np.sqrt(x * (1 - x))) / np.i0(beta)

    return _window(curve, window_length, periodic, dtype, layout, device, pin_memory, requires_grad)


def _framing(
    like: Tensor, n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor | None
) -> tuple[int, Tensor]:
    """The hop, and the window in the middle of a frame."""
    hop, length = (
        n_fft // 4 if hop_length is None else hop_length,
        n_fft if win_length is None else win_length,
    )
    if hop <= 0 or not 0 < length <= n_fft or (window is not None and window._shape != (length,)):
        raise RuntimeError("expected hop_length > 0, 0 < win_length <= n_fft, and a window of win_length")
    window = filled((length,), 1, like._dtype.to_real()) if window is None else window
    left = (n_fft - length) // 2
    return hop, torch.nn.functional.pad(window, (left, n_fft - length - left)) if length < n_fft else window


def _places(frames: int, n_fft: int, hop: int) -> Tensor:
    """Of each frame's elements in the signal."""
    return (torch.arange(frames).unsqueeze(1) * hop + torch.arange(n_fft)).flatten()


@api("stft", method=True)
def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    refuse("torch.stft", align_to_window=align_to_window)
    hop, window = _framing(input, n_fft, hop_length, win_length, window)
    is_complex = input._dtype.is_complex or window._dtype.is_complex
    if return_complex is None and not is_complex:
        raise RuntimeError("stft of a real signal needs return_complex=")
    if len(input._shape) not in (1, 2) or input._shape[-1] + center * (n_fft // 2 * 2) < n_fft:
        raise RuntimeError(
            f"stft takes one or a batch of signals of {n_fft} or more, not {list(input._shape)}"
        )
    if center:
        input = torch.nn.functional.pad(input.unsqueeze(0), (n_fft // 2, n_fft // 2), pad_mode).squeeze(0)
    count = 1 + (input._shape[-1] - n_fft) // hop
    frames = input.index_select(-1, _places(count, n_fft, hop)).unflatten(-1, (count, n_fft)) * window
    transform = torch.fft.rfft if (not is_complex if onesided is None else onesided) else torch.fft.fft
    spectra = transform(frames, norm="ortho" if normalized else None).transpose(-1, -2)
    return torch.view_as_real(spectra) if return_complex is False else spectra


@api("istft", method=True)
def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    if not input._dtype.is_complex or len(input._shape) not in (2, 3):
        raise RuntimeError("istft takes a complex tensor of frequencies by frames, or a batch of them")
    hop, window = _framing(input, n_fft, hop_length, win_length, window)
    *batch, frequencies, count = input._shape
    onesided = frequencies != n_fft if onesided is None else onesided
    if frequencies != (n_fft // 2 + 1 if onesided else n_fft) or (onesided and return_complex):
        raise RuntimeError(f"istft: {frequencies} frequencies do not fit n_fft, onesided and return_complex")
    transform = torch.fft.ifft if return_complex else torch.fft.irfft
    frames = transform(input.transpose(-1, -2), n_fft, norm="ortho" if normalized else None) * window
    size, places, start = n_fft + hop * (count - 1), _places(count, n_fft, hop), center * (n_fft // 2)
    kept = slice(start, size - start if length is None else start + length)
    signal = filled((*batch, size), 0, frames._dtype).index_add(-1, places, frames.flatten(-2))[..., kept]
    cover = filled((size,), 0, window._dtype).index_add(0, places, (window * window).repeat(count))[kept]
    if (cover.abs() < 1e-11).any():
        raise RuntimeError("istft: the windows do not cover the signal")
    missing = 0 if length is None else length - cover._shape[0]
    return torch.nn.functional.pad(signal / cover, (0, missing)) if missing else signal / cover
