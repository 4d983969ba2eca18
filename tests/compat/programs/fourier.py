"""Complex numbers and Fourier transforms, as models use them."""

import torch
from support_programs import gradients, values


def complex_values(*shape):
    return torch.view_as_complex(values(*shape, 2))


def check_rotary_embedding():
    x = values(2, 3, 4).requires_grad_()
    turns = torch.polar(torch.ones(3, 2), values(3, 2))
    result = torch.view_as_real(torch.view_as_complex(x.reshape(2, 3, 2, 2)) * turns).flatten(2)
    return result, gradients(result, x)


def check_fourier_layer():
    x, weight = values(2, 3, 6).requires_grad_(), complex_values(3, 2, 2).requires_grad_()
    mixed = torch.zeros(2, 2, 4, dtype=torch.cfloat)
    mixed[:, :, :2] = torch.einsum("bix,iox->box", torch.fft.rfft(x)[:, :, :2], weight)
    result = torch.fft.irfft(mixed, n=6)
    return result, gradients(result, x, weight)


def check_arithmetic():
    z, w = complex_values(3), complex_values(3)
    return (
        z + 1j,
        2 - z,
        z / w,
        z * values(3),
        z.exp(),
        z.abs(),
        z**2,
        -z.conj(),
        z.mean(),
        z == z,
        z[0] * w[1],
    )


def check_parts_are_views():
    z = complex_values(3)
    z.real.mul_(2)
    z.imag = values(3)
    torch.view_as_real(z)[0] = 5
    return z


def check_any_length():
    return [torch.fft.fft(complex_values(2, length)) for length in (1, 2, 45, 134, 20_011, 2**16)]


def check_real_transforms():
    x, z = values(4, 5).requires_grad_(), complex_values(4, 3).requires_grad_()
    results = (
        torch.view_as_real(torch.fft.rfft2(x, norm="ortho")),
        torch.fft.irfft2(z, (3, 5)),
        torch.fft.hfft(z),
    )
    return results, gradients(results[0], x), gradients(results[1], z), gradients(results[2], z)


def check_windows():
    windows = torch.hann_window, torch.hamming_window, torch.blackman_window, torch.bartlett_window
    return [window(6, periodic) for window in (*windows, torch.kaiser_window) for periodic in (True, False)]


def check_spectrogram():
    window = torch.hann_window(6)
    spectra = torch.stft(values(2, 21), 8, 2, 6, window, return_complex=True)
    return spectra, torch.istft(spectra, 8, 2, 6, window, length=21)
