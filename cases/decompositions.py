"""Inverses, determinants and factorisations.

PyTorch promises nothing for matrices that are ill-conditioned or not finite, so these are built to be
neither. Their norm is near 1, and the error of a factorisation is relative to the norm: hence FLOORED.
"""

from dataclasses import replace

import numpy as np

from tensorparity import FLOORED, operation, tensor

# Singular vectors, and all gradients that go through them, are off by that error over the gap between
# singular values. In `spaced` matrices the norm is at most 8 gaps.
SPECTRAL = replace(FLOORED, name="spectral", k=8 * FLOORED.k)


def transposed(x):
    return np.swapaxes(x, -1, -2)


def symmetric(x):
    return (x + transposed(x)) / 2


def small(x):
    return x / (1 + 2 * np.sqrt((x**2).sum((-2, -1), keepdims=True)))


def regular(x):
    """Singular values from 0.5 to 1.5, in an order of rows that needs pivoting."""
    return np.eye(*x.shape[-2:])[::-1] + small(x)


def singular(x):
    return regular(x) * (np.arange(len(x)) != 0)[:, None]


def nearly_singular(x):
    """The last row is a multiple of the first, up to rounding."""
    return np.concatenate([regular(x)[:-1], 0.3 * regular(x)[:1]])


def positive_definite(x):
    return np.eye(x.shape[-1]) + symmetric(small(x))


def spaced(x):
    """Singular values that lie apart, so that their vectors have gradients."""
    return np.eye(*x.shape[-2:]) * np.linspace(0.5, 1.5, x.shape[-1]) + small(x) / 4


def spaced_symmetric(x):
    return symmetric(spaced(x)) - np.eye(x.shape[-1])


def svd_invariants(x):
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    return u * u, s, vh * vh


def assert_close(got, expected, what):
    assert np.abs(got - expected).max(initial=0) < 32 * np.finfo("float32").eps, what


def assert_orthonormal(columns):
    assert_close(transposed(columns) @ columns, np.eye(columns.shape[-1]), "the vectors are not orthonormal")


def is_svd(result, x):
    (u, s, vh), rank = result, min(x.shape[-2:])
    assert_orthonormal(u)
    assert_orthonormal(vh)
    assert_close(s, np.linalg.svd(x, compute_uv=False), "the singular values are wrong")
    assert_close(u[..., :rank] * s[..., None, :] @ vh[..., :rank, :], x, "the product is not the input")


def is_qr(result, x):
    q, r = result
    assert_orthonormal(q)
    assert not np.tril(r, -1).any(), "R is not triangular"
    assert_close(q @ r, x, "the product is not the input")


def is_eigh(result, x):
    values, vectors = result
    assert_orthonormal(vectors)
    assert_close(values, np.linalg.eigvalsh(x), "the eigenvalues are wrong")
    assert_close(x @ vectors, vectors * values[..., None, :], "these are not eigenvectors")


NEAR_ONE = dict(dtypes=("float32",), tolerance=FLOORED)
THROUGH_VECTORS = dict(dtypes=("float32",), tolerance=SPECTRAL)
SQUARE = dict(x=tensor("n n", then=regular), **NEAR_ONE)
BATCH, SINGULAR, OBLONG = (
    dict(x=tensor("b 3 3", then=regular)),
    dict(x=tensor("n n", then=singular)),
    dict(x=tensor("2 3")),
)

operation("torch.linalg.det(x)", np.linalg.det, **SQUARE, also=[BATCH, SINGULAR], invalid=[OBLONG])
operation("torch.det(x)", np.linalg.det, **SQUARE, method=True)
operation("torch.linalg.slogdet(x)", lambda x: tuple(np.linalg.slogdet(x)), **SQUARE, also=[BATCH])
operation("torch.linalg.inv(x)", np.linalg.inv, **SQUARE, also=[BATCH], invalid=[SINGULAR, OBLONG])
operation("torch.inverse(x)", np.linalg.inv, **SQUARE, method=True)
operation(
    "torch.linalg.solve(x, y)",
    np.linalg.solve,
    **SQUARE,
    y=tensor("n k", edges=False),
    also=[dict(y=tensor("n", edges=False))],
    invalid=[SINGULAR],
)
operation(
    "torch.linalg.matrix_power(x, power)",
    np.linalg.matrix_power,
    **SQUARE,
    power=3,
    also=[dict(power=0), dict(power=-2)],
)
operation("torch.linalg.pinv(x)", np.linalg.pinv, x=tensor("b 4 3", then=spaced), **THROUGH_VECTORS)
operation(
    "torch.linalg.pinv(x)",
    lambda x: np.linalg.pinv(x, 3 * np.finfo("float32").eps),
    name="linalg.pinv-low-rank",
    x=tensor("3 3", then=nearly_singular),
    **THROUGH_VECTORS,
    gradient=False,  # any step changes the rank
)

# The gradients of these three assume a symmetric input, and so do their references.
POSITIVE_DEFINITE = dict(x=tensor("n n", then=positive_definite), **NEAR_ONE)
SYMMETRIC = dict(x=tensor("b 3 3", then=spaced_symmetric), **NEAR_ONE, gradient=SPECTRAL)
operation(
    "torch.linalg.cholesky(x)",
    lambda x: np.linalg.cholesky(symmetric(x)),
    **POSITIVE_DEFINITE,
    invalid=[SINGULAR],
)
operation("torch.linalg.eigvalsh(x)", lambda x: np.linalg.eigvalsh(symmetric(x)), **SYMMETRIC)
operation(
    "values, _ = torch.linalg.eigh(x); values",
    lambda x: np.linalg.eigvalsh(symmetric(x)),
    api="torch.linalg.eigh",
    name="linalg.eigh-values",
    **SYMMETRIC,
)
operation("torch.linalg.eigh(x)", lambda x: tuple(np.linalg.eigh(x)), **SYMMETRIC, check=is_eigh)

TALL, WIDE = dict(x=tensor("b 4 3", then=spaced)), dict(x=tensor("2 3", then=spaced))
FACTORED = dict(x=tensor("3 3", then=spaced), also=[TALL, WIDE], **NEAR_ONE, gradient=SPECTRAL)
operation("torch.linalg.svdvals(x)", lambda x: np.linalg.svd(x, compute_uv=False), **FACTORED)
operation("torch.linalg.svd(x)", lambda x: tuple(np.linalg.svd(x)), **FACTORED, check=is_svd)
operation("torch.linalg.qr(x)", lambda x: tuple(np.linalg.qr(x)), **FACTORED, check=is_qr)
operation(
    "torch.linalg.norm(x, ord)",
    np.linalg.norm,
    name="linalg.norm-spectral",
    x=tensor("4 3", then=spaced),
    ord=2,
    also=[dict(ord="nuc")],
    **NEAR_ONE,
    gradient=SPECTRAL,
)

# The signs of the vectors are free, so gradients are taken through their squares.
operation(
    "u, s, vh = torch.linalg.svd(x, full_matrices=False); u * u, s, vh * vh",
    svd_invariants,
    api="torch.linalg.svd",
    name="linalg.svd-squares",
    **FACTORED | dict(tolerance=SPECTRAL),
)
operation(
    "q, r = torch.linalg.qr(x); q * q, r * r",
    lambda x: [part**2 for part in np.linalg.qr(x)],
    api="torch.linalg.qr",
    name="linalg.qr-squares",
    **FACTORED,
)
operation(
    "_, v = torch.linalg.eigh(x); v * v",
    lambda x: np.linalg.eigh(symmetric(x))[1] ** 2,
    api="torch.linalg.eigh",
    name="linalg.eigh-squares",
    **SYMMETRIC | dict(tolerance=SPECTRAL),
)
operation(
    "_, _, vh = torch.linalg.svd(x); vh * vh",
    lambda x: svd_invariants(x)[2],
    api="torch.linalg.svd",
    name="linalg.svd-right-squares",
    x=tensor("3 3", then=spaced),
    **THROUGH_VECTORS,
)
