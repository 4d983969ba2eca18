"""Fourier transforms and windows."""

import numpy as np
from scipy import fft

from tensorparity import EXACT, FLOORED, Domain, record, tensor

WIDE = ("float32", "float64")
# Real input serves every transform, and a framework without complex tensors can still be given it.
SHARED = dict(norm=["ortho", "forward"], dtypes=WIDE, tolerance=FLOORED)


def transforms(name):
    line, grid = getattr(fft, name), getattr(fft, f"{name}n")
    record(
        f"torch.fft.{name}",
        lambda x, n=None, dim=-1, norm=None: line(x, n, dim, norm),
        x=tensor("3 4"),
        n=[3, 6],
        dim=0,
        spellings="out",
        **SHARED,
    )
    planes = dict(x=tensor("2 3 4"), s=lambda dim: (3, 5), dim=(0, 2), views=False, spellings="out", **SHARED)
    record(f"torch.fft.{name}2", lambda x, s=None, dim=(-2, -1), norm=None: grid(x, s, dim, norm), **planes)
    record(f"torch.fft.{name}n", lambda x, s=None, dim=None, norm=None: grid(x, s, dim, norm), **planes)


for name in "fft ifft rfft irfft hfft ihfft".split():
    transforms(name)
SHIFTS = dict(x=tensor("3 4"), dim=[0, (1,)], tolerance=EXACT)
record("torch.fft.fftshift", lambda x, dim=None: fft.fftshift(x, dim), **SHIFTS)
record("torch.fft.ifftshift", lambda x, dim=None: fft.ifftshift(x, dim), **SHIFTS)
FREQUENCIES = dict(n=[4, 5], d=0.25, dtype="float64", dtypes="float32")
record(
    "torch.fft.fftfreq", lambda n, d=1.0, *, dtype=None, requires_grad=False: fft.fftfreq(n, d), **FREQUENCIES
)
record(
    "torch.fft.rfftfreq",
    lambda n, d=1.0, *, dtype=None, requires_grad=False: fft.rfftfreq(n, d),
    **FREQUENCIES,
)


def centred(window, win_length, n_fft):
    window = np.ones(win_length or n_fft) if window is None else window
    spare = n_fft - len(window)
    return np.pad(window, (spare // 2, spare - spare // 2))


def stft(
    x,
    n_fft,
    hop_length=None,
    win_length=None,
    window=None,
    center=True,
    pad_mode="reflect",
    normalized=False,
    onesided=None,
    return_complex=None,
):
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2 * center,) * 2], pad_mode)
    frames = np.lib.stride_tricks.sliding_window_view(x, n_fft, -1)[..., :: hop_length or n_fft // 4, :]
    transform = fft.fft if onesided is False else fft.rfft
    spectra = transform(frames * centred(window, win_length, n_fft), norm="ortho" if normalized else None)
    spectra = spectra.swapaxes(-1, -2)
    return spectra if return_complex else np.stack([spectra.real, spectra.imag], -1)


def istft(
    x,
    n_fft,
    hop_length=None,
    win_length=None,
    window=None,
    center=True,
    normalized=False,
    onesided=None,
    length=None,
):
    hop, window = hop_length or n_fft // 4, centred(window, win_length, n_fft)
    frames = fft.irfft(x[: n_fft // 2 + 1].T, n_fft, norm="ortho" if normalized else None) * window
    total, envelope = np.zeros((2, n_fft + hop * (len(frames) - 1)))
    for at, frame in enumerate(frames):
        total[at * hop :][:n_fft] += frame
        envelope[at * hop :][:n_fft] += window**2
    cut = n_fft // 2 * center
    kept = slice(cut, cut + length if length else len(total) - cut)
    return total[kept] / envelope[kept]


FRAMES = dict(
    n_fft=8,
    hop_length=3,
    win_length=6,
    window=lambda win_length: tensor(str(win_length or 8), Domain(0.5, 1.5)),
    tolerance=FLOORED,
)
record(
    "torch.stft",
    stft,
    x=[tensor("12"), tensor("2 12")],
    pad_mode="constant",
    onesided=False,
    return_complex=[True, False],
    always="return_complex",
    dtypes=WIDE,
    **FRAMES,
)
record(
    "torch.istft",
    istft,
    x=tensor("5 4", dtype="complex64"),
    onesided=True,
    length=5,
    refuses=lambda center, win_length: win_length and not center,  # the window would leave a gap
    dtypes="float32",
    **FRAMES,
)


def windows(name, shape):
    record(
        f"torch.{name}_window",
        lambda window_length, periodic=True, *, dtype=None, requires_grad=False: (
            shape(window_length + periodic)[:window_length] if window_length > 1 else np.ones(1)
        ),
        window_length=[6, 5, 1],
        dtype="float64",
        dtypes="float32",
        tolerance=FLOORED,
    )


for name, shape in dict(
    hann=np.hanning, hamming=np.hamming, blackman=np.blackman, bartlett=np.bartlett
).items():
    windows(name, shape)
