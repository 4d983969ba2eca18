"""Complex numbers and Fourier transforms.

Most cases start and end in real tensors. That gives them gradients, and lets them run where complex numbers
are not a dtype.
"""

import numpy as np

from tensorparity import EXACT, FLOORED, UNIT, Domain, operation, tensor

FLOAT32 = ("float32",)
LENGTH = Domain(0, 8, closed=True)  # PyTorch defines no result for a negative one
PARTS = dict(x=tensor("n"), y=tensor("n"), dtypes=FLOAT32)
COMPLEX = dict(z=tensor("n"), dtypes=("complex64",))
# PyTorch does not say which terms of a transform are infinite and which NaN. The error of each part is
# relative to the whole signal's size, so that stays near 1 where the parts are compared one by one.
FINITE = ("ordinary", "ties", "non_contiguous", "long")
SIGNAL = dict(x=tensor("2 n+1", UNIT), dtypes=FLOAT32, classes=FINITE, tolerance=FLOORED)


def pairs(real, imag):
    return np.stack([real, imag], -1)


def as_real(z):
    return pairs(z.real, z.imag)


def through_pairs(api, arguments, reference, **options):
    name = api.removeprefix("torch.") + "-keywords" * ("=" in arguments)
    operation(f"torch.view_as_real({api}({arguments}))", reference, api=api, name=name, **options)


through_pairs("torch.complex", "x, y", pairs, **PARTS, tolerance=EXACT)
through_pairs(
    "torch.view_as_complex",
    "x",
    np.copy,
    x=tensor("n 2"),
    dtypes=FLOAT32,
    tolerance=EXACT,
    classes=("ordinary", "wide", "non_finite", "subnormal", "long"),  # a view needs each pair side by side
)
through_pairs(
    "torch.conj_physical", "torch.complex(x, y)", lambda x, y: pairs(x, -y), **PARTS, tolerance=EXACT
)
through_pairs(
    "torch.polar",
    "x, y",
    lambda x, y: pairs(x * np.cos(y), x * np.sin(y)),
    x=tensor("n", LENGTH),
    y=tensor("n"),
    dtypes=FLOAT32,
)
operation("torch.real(torch.complex(x, y))", lambda x: x, **PARTS, tolerance=EXACT)
operation("torch.imag(torch.complex(x, y))", lambda y: y, **PARTS, tolerance=EXACT)
operation(
    "torch.imag(torch.conj(torch.complex(x, y)))", lambda y: -y, api="torch.conj", **PARTS, tolerance=EXACT
)
operation("torch.angle(torch.complex(x, y))", lambda x, y: np.arctan2(y, x), **PARTS, elementwise=True)
operation(
    "torch.view_as_real(torch.complex(x, x))",
    lambda x: pairs(x, x),
    x=tensor("m n"),
    dtypes=FLOAT32,
    tolerance=EXACT,
)

operation("z.real", np.real, **COMPLEX, tolerance=EXACT)
operation("z.imag", np.imag, **COMPLEX, tolerance=EXACT)
operation("z.conj()", np.conj, **COMPLEX, tolerance=EXACT)
operation("z.angle()", np.angle, **COMPLEX, elementwise=True)
operation(
    "torch.fft.fft(x)",
    np.fft.fft,
    name="fft.fft-complex",
    x=tensor("n+1"),
    dtypes=("complex64",),
    classes=FINITE,
)

SPECTRUM = dict(**SIGNAL, y=tensor("2 n+1", UNIT))
RESIZED = dict(**SIGNAL, n=4, dim=-1, norm="ortho", also=[dict(dim=0, norm="forward")])
through_pairs("torch.fft.fft", "x", lambda x: as_real(np.fft.fft(x)), **SIGNAL)
through_pairs(
    "torch.fft.fft", "x, n=n, dim=dim, norm=norm", lambda *inputs: as_real(np.fft.fft(*inputs)), **RESIZED
)
through_pairs(
    "torch.fft.ifft", "torch.complex(x, y)", lambda x, y: as_real(np.fft.ifft(x + 1j * y)), **SPECTRUM
)
through_pairs("torch.fft.rfft", "x", lambda x: as_real(np.fft.rfft(x)), **SIGNAL)
through_pairs("torch.fft.fft2", "x", lambda x: as_real(np.fft.fft2(x)), **SIGNAL)
operation("torch.fft.irfft(torch.complex(x, y))", lambda x, y: np.fft.irfft(x + 1j * y), **SPECTRUM)

operation("torch.fft.fftshift(x)", np.fft.fftshift, x=tensor("m n"), dtypes=FLOAT32, tolerance=EXACT)
operation(
    "torch.fft.ifftshift(x, dim=dim)",
    np.fft.ifftshift,
    x=tensor("m n"),
    dim=1,
    dtypes=FLOAT32,
    tolerance=EXACT,
)
operation("torch.fft.fftfreq(n, d)", np.fft.fftfreq, n=5, d=0.1, also=[dict(n=4), dict(n=1)], dtypes=FLOAT32)
operation("torch.fft.rfftfreq(n)", np.fft.rfftfreq, n=5, also=[dict(n=4)], dtypes=FLOAT32)
