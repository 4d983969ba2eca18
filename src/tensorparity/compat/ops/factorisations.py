"""Cholesky, QR, singular value and eigenvalue decompositions."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, base, constant
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.ops.along_axes import named_result, zeros_from
from tensorparity.compat.ops.matrices import (
    LinAlgError,
    Tensors,
    adjoint,
    derived,
    factorised,
    identity,
    require_matrices,
)

LinalgQR, QR = named_result("linalg_qr", "Q R"), named_result("qr", "Q R")
LinalgSVD, SVD = named_result("linalg_svd", "U S Vh"), named_result("svd", "U S V")
Eigh, Eig = (named_result(name, "eigenvalues eigenvectors") for name in ("linalg_eigh", "linalg_eig"))
CholeskyAndInfo = named_result("linalg_cholesky_ex", "L info")
_DIVERGED = "it did not converge: the matrix is ill-conditioned or not finite"


def _refuse_gradient(what: str, A: Tensor) -> None:
    if A.requires_grad and base.is_recording():
        raise not_supported(f"the gradient of {what}", "detach the matrix")


def _empty_basis(A: Tensor, rows: int, columns: int) -> Tensor:
    return identity(A._shape[:-2], rows, columns, A._dtype) + zeros_from(A)


def _ratio(top: Tensor, bottom: Tensor) -> Tensor:
    """0 / 0 is 0, so that equal values do no harm to vectors that get no gradient."""
    return top / torch.where((top == 0) & (bottom == 0), 1.0, bottom)


def _gaps(values: Tensor) -> Tensor:
    """With 1 on the diagonal."""
    return values.unsqueeze(-2) - values.unsqueeze(-1) + torch.eye(values._shape[-1], dtype=values._dtype)


def _cholesky_rule(A: Tensor, L: Tensor, gradient: Tensor) -> Tensors:
    product, inverse = adjoint(L) @ gradient, torch.linalg.inv(L)
    half = adjoint(inverse) @ (product.tril() + product.tril(-1)) @ inverse
    return [(half + adjoint(half)) * 0.25]


@api("linalg.cholesky", out=True)
def linalg_cholesky(A: Tensor, *, upper: bool = False) -> Tensor:
    require_matrices("linalg.cholesky", A, square=True)
    if 0 in A._shape:
        return A
    if upper:
        return adjoint(linalg_cholesky(adjoint(A)))

    def compute(A: Tensor) -> Tensors:
        problem = "the matrix is not positive-definite"
        factor = factorised("cholesky", problem, A)
        if factor.isnan().any():
            raise LinAlgError(f"linalg.cholesky: {problem}")
        return [factor]

    return derived(compute, _cholesky_rule, A)[0]


@api("cholesky", method=True, out=True)
def cholesky(input: Tensor, upper: bool = False) -> Tensor:
    return linalg_cholesky(input, upper=upper)


@api("linalg.cholesky_ex", out=True)
def cholesky_ex(A: Tensor, *, upper: bool = False, check_errors: bool = False) -> Any:
    """A matrix that fails gives NaN, and the order of its first leading minor that is not positive."""
    try:
        return CholeskyAndInfo(linalg_cholesky(A, upper=upper), filled(A._shape[:-2], 0, dtypes.int32))
    except LinAlgError:
        if check_errors:
            raise
    if len(A._shape) > 2:
        return CholeskyAndInfo(
            *map(torch.stack, zip(*(cholesky_ex(one, upper=upper) for one in A), strict=True))
        )
    good, bad = 0, A._shape[0]
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            linalg_cholesky(constant(A)[:middle, :middle], upper=upper)
            good = middle
        except LinAlgError:
            bad = middle
    return CholeskyAndInfo(filled(A._shape, math.nan, A._dtype), filled((), bad, dtypes.int32))


def _qr_rule(A: Tensor, Q: Tensor, R: Tensor, of_Q: Tensor, of_R: Tensor) -> Tensors:
    rows, columns = A._shape[-2:]
    if rows < columns:
        of_rest = of_R[..., rows:]
        of_Q = of_Q + A[..., rows:] @ adjoint(of_rest)
        return [
            torch.cat([*_qr_rule(A[..., :rows], Q, R[..., :rows], of_Q, of_R[..., :rows]), Q @ of_rest], -1)
        ]
    mixed = R @ adjoint(of_R) - adjoint(of_Q) @ Q
    scaled = of_Q + Q @ (mixed.tril() + adjoint(mixed.tril(-1)))
    return [torch.linalg.solve_triangular(adjoint(R), scaled, upper=False, left=False)]


@api("linalg.qr", out=True)
def linalg_qr(A: Tensor, mode: str = "reduced") -> Any:
    require_matrices("linalg.qr", A)
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"the mode of qr is 'reduced', 'complete' or 'r', not {mode!r}")
    rows, columns = A._shape[-2:]
    complete = mode == "complete" and rows > columns
    if complete or A._dtype.is_complex:
        _refuse_gradient("a complete or complex qr", A)
    if 0 in A._shape:
        inner = rows if complete else min(rows, columns)
        Q, R = _empty_basis(A, rows, inner), _empty_basis(A, inner, columns)
    else:
        Q, R = derived(lambda A: factorised("qr", _DIVERGED, A, complete), _qr_rule, A)
    return LinalgQR(filled((0,), 0, A._dtype) if mode == "r" else Q, R)


@api("linalg.householder_product", out=True)
def householder_product(input: Tensor, tau: Tensor) -> Tensor:
    require_matrices("linalg.householder_product", input)
    rows, columns = input._shape[-2:]
    if not rows >= columns >= tau._shape[-1] or input._shape[:-2] != tau._shape[:-1]:
        raise RuntimeError(f"householder_product: tau of shape {tau._shape} does not fit {input._shape}")
    Q = _empty_basis(input, rows, columns)
    normals = input.tril(-1) + Q
    for at in reversed(range(tau._shape[-1])):
        normal = normals[..., at : at + 1]
        Q = Q - tau[..., at, None, None] * normal @ (adjoint(normal) @ Q)
    return Q


@api("qr", method=True, out=True)
def qr(input: Tensor, some: bool = True) -> Any:
    return QR(*linalg_qr(input, "reduced" if some else "complete"))


def _svd_rule(
    A: Tensor, U: Tensor, s: Tensor, Vh: Tensor, of_U: Tensor, of_s: Tensor, of_Vh: Tensor
) -> Tensors:
    (rows, columns), rank = A._shape[-2:], s._shape[-1]
    U, of_U, Vh, of_Vh = U[..., :rank], of_U[..., :rank], Vh[..., :rank, :], of_Vh[..., :rank, :]
    left, right = adjoint(U) @ of_U, Vh @ adjoint(of_Vh)
    across, down = s.unsqueeze(-2), s.unsqueeze(-1)
    turns = (left - adjoint(left)) * across + down * (right - adjoint(right))
    gradient = U @ (_ratio(turns, _gaps(s * s)) + of_s.diag_embed()) @ Vh
    if rows > columns:
        return [gradient + _ratio(of_U - U @ left, across) @ Vh]
    return [gradient + U @ _ratio(of_Vh - adjoint(right) @ Vh, down) if rows < columns else gradient]


def _svd(A: Tensor, full: bool) -> Tensors:
    require_matrices("linalg.svd", A)
    if 0 not in A._shape:
        return derived(lambda A: factorised("svd", _DIVERGED, A, bool(full)), _svd_rule, A)
    *batch, rows, columns = A._shape
    rank = min(rows, columns)
    left, right = (rows, columns) if full else (rank, rank)
    return _empty_basis(A, rows, left), zeros_from(A, (*batch, rank)).real, _empty_basis(A, right, columns)


@api("linalg.svd", out=True)
def linalg_svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None) -> Any:
    refuse("torch.linalg.svd", driver=driver)
    if A._dtype.is_complex:
        _refuse_gradient("a complex svd", A)
    return LinalgSVD(*_svd(A, full_matrices))


@api("linalg.svdvals", out=True)
def svdvals(A: Tensor, *, driver: str | None = None) -> Tensor:
    refuse("torch.linalg.svdvals", driver=driver)
    return _svd(A, False)[1]


@api("svd", method=True, out=True)
def svd(input: Tensor, some: bool = True, compute_uv: bool = True) -> Any:
    U, s, Vh = linalg_svd(input, not (some and compute_uv))
    if not compute_uv:
        U, Vh = (filled(x._shape, 0, x._dtype) for x in (U, Vh))
    return SVD(U, s, adjoint(Vh))


def _eigh_rule(A: Tensor, values: Tensor, V: Tensor, of_values: Tensor, of_V: Tensor) -> Tensors:
    mixed = adjoint(V) @ of_V
    turns = _ratio((mixed - adjoint(mixed)) * 0.5, _gaps(values))
    return [V @ (turns + of_values.diag_embed()) @ adjoint(V)]


@api("linalg.eigh", out=True)
def eigh(A: Tensor, UPLO: str = "L") -> Any:
    require_matrices("linalg.eigh", A, square=True)
    if UPLO.upper() not in ("L", "U"):
        raise RuntimeError(f"UPLO is 'L' or 'U', not {UPLO!r}")
    if 0 in A._shape:
        return Eigh(cast(reshaped(A, A._shape[:-1]), A._dtype.to_real()), A)
    lower = A if UPLO.upper() == "L" else adjoint(A)
    return Eigh(*derived(lambda A: factorised("eigh", _DIVERGED, A), _eigh_rule, lower))


@api("linalg.eigvalsh", out=True)
def eigvalsh(A: Tensor, UPLO: str = "L") -> Tensor:
    return eigh(A, UPLO).eigenvalues


def _eig_rule(A: Tensor, *parts: Tensor) -> Tensors:
    """`parts` are the real and imaginary parts of the values and the vectors, and then of their gradients."""
    values, V, of_values, of_V = map(torch.complex, parts[::2], parts[1::2])
    left = adjoint(V)
    mixed = left @ of_V
    mixed = mixed - left @ V * mixed.diagonal(0, -2, -1).real.unsqueeze(-2)  # each vector has length 1
    turns = _ratio(mixed.triu(1) + mixed.tril(-1), _gaps(values).conj())
    right = (turns + of_values.diag_embed()) @ left
    # Not every framework solves complex systems, so this one is written as a real one of twice the size.
    rows = torch.cat([left.real, -left.imag], -1), torch.cat([left.imag, left.real], -1)
    solution = torch.linalg.solve(torch.cat(rows, -2), torch.cat([right.real, right.imag], -2))
    return [solution[..., : A._shape[-1], :]]


@api("linalg.eig", out=True)
def eig(A: Tensor) -> Any:
    require_matrices("linalg.eig", A, square=True)
    if A._dtype.is_complex:
        _refuse_gradient("a complex eig", A)
    if 0 in A._shape:
        return Eig(*(filled(shape, 0, A._dtype.to_complex()) for shape in (A._shape[:-1], A._shape)))
    parts = derived(lambda A: factorised("eig", _DIVERGED, A), _eig_rule, A)
    return Eig(torch.complex(*parts[:2]), torch.complex(*parts[2:]))


@api("linalg.eigvals", out=True)
def eigvals(A: Tensor) -> Tensor:
    return eig(A).eigenvalues
