"""Inverses, determinants and factorisations."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

from .reductions import prod

RENAMES = {"torch.inverse": jt.linalg.inv, "torch.Tensor.inverse": jt.linalg.inv}


def _transposed(x: Any) -> Any:
    return x.transpose(-1, -2)


def _with_gradient_of(value: Any, formula: Any) -> Any:
    return value.detach() + (formula - formula.detach())


def _identity_like(x: Any) -> Any:
    return (x.index(x.ndim - 2) == x.index(x.ndim - 1)).cast(x.dtype)


@rewrite("torch.linalg.det", "torch.det", "torch.Tensor.det")
def det(A: Any) -> Any:
    """Jittor's gradient inverts the matrix. That of the singular values exists for every matrix."""
    if not A.numel():
        return jt.linalg.det(A).detach()
    u, s, vh = jt.linalg.svd(A.float64())
    return (jt.linalg.det(u @ vh).detach() * prod(s, -1)).cast(A.dtype)


@rewrite("torch.linalg.solve")
def solve(A: Any, B: Any) -> Any:
    """Jittor's own gives B the gradient 0."""
    inverse = jt.linalg.inv(A.float64())
    if B.ndim == 1 or B.shape == A.shape[:-1]:
        return (inverse * B.float64().unsqueeze(-2)).sum(-1).cast(A.dtype)
    return (inverse @ B.float64()).cast(A.dtype)


@rewrite("torch.linalg.matrix_power")
def matrix_power(A: Any, n: int) -> Any:
    power, factor = _identity_like(A), jt.linalg.inv(A) if n < 0 else A
    for bit in f"{abs(n):b}":
        power = power @ power @ factor if bit == "1" else power @ power
    return power


@rewrite("torch.linalg.pinv")
def pinv(A: Any) -> Any:
    """Takes out the singular values that PyTorch cuts off, which leaves them below Jittor's own 1e-15."""
    wide, eps = A.float64(), 2.0 ** (-52 if A.dtype == "float64" else -23)
    u, s, vh = jt.linalg.svd(wide.detach())
    negligible = s * (s <= s[..., :1] * (eps * max(A.shape[-2:]))).float64()
    return jt.linalg.pinv(wide - ((u * negligible.unsqueeze(-2)) @ vh).detach()).cast(A.dtype)


@rewrite("torch.linalg.eigh")
def eigh(A: Any) -> Any:
    """Jittor's gradient is not symmetric."""
    return jt.linalg.eigh(_with_gradient_of(A, (A + _transposed(A)) / 2))


@rewrite("torch.linalg.eigvalsh")
def eigvalsh(A: Any) -> Any:
    return jt.linalg.eigh(A)[0]


@rewrite("torch.linalg.svdvals")
def svdvals(A: Any) -> Any:
    return jt.linalg.svd(A)[1]


def _complement(columns: Any) -> Any:
    """The vectors that complete orthonormal columns to a basis."""
    missing = columns.shape[-2] - columns.shape[-1]
    return jt.linalg.eigh(columns @ _transposed(columns))[1][..., :missing].detach()


@rewrite("torch.linalg.svd")
def svd(A: Any, full_matrices: bool = True) -> Any:
    u, s, vh = jt.linalg.svd(A)
    # Jittor's gradient through Vh is wrong, so it goes through U and S.
    vh = _with_gradient_of(vh, _transposed(u) @ A / s.maximum(1e-30).unsqueeze(-1))
    if full_matrices and A.shape[-2] > A.shape[-1]:
        u = jt.concat([u, _complement(u)], -1)
    if full_matrices and A.shape[-2] < A.shape[-1]:
        vh = jt.concat([vh, _transposed(_complement(_transposed(vh)))], -2)
    return u, s, vh


@rewrite("torch.linalg.qr")
def qr(A: Any) -> Any:
    """Jittor's own takes square matrices only."""
    rows, columns = A.shape[-2:]
    square = jt.concat([A, _complement(jt.linalg.svd(A)[0])], -1) if rows > columns else A[..., :rows]
    q = jt.linalg.qr(square)[0][..., : min(rows, columns)]
    return q, jt.triu(_transposed(q) @ A)
