"""Linear systems, inverses, determinants and functions of matrices."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, base, constant
from tensorparity.compat.core.views import expanded
from tensorparity.compat.ops.along_axes import named_result, widest, zeros_from
from tensorparity.compat.ops.matrices import (
    Tensors,
    adjoint,
    derived,
    factorised,
    identity_like,
    require_matrices,
)

SLogDet, LinalgSLogDet = (named_result(name, "sign logabsdet") for name in ("slogdet", "linalg_slogdet"))
TriangularSolution = named_result("triangular_solve", "solution cloned_coefficient")
LeastSquares = named_result("linalg_lstsq", "solution residuals rank singular_values")


def _solved(A: Tensor, B: Tensor) -> Tensor:
    """B is a matrix, whatever its shape."""
    if len(B._shape) < 2 or A._shape[-1] != B._shape[-2] or A._dtype is not B._dtype:
        raise RuntimeError(
            f"{A._dtype} {list(A._shape)} and {B._dtype} {list(B._shape)} are no linear system"
        )
    batch = broadcast_shapes(A._shape[:-2], B._shape[:-2])
    A, B = (expanded(x, batch + x._shape[-2:]) for x in (A, B))
    if 0 in B._shape:
        return B + zeros_from(A)

    def rule(A: Tensor, B: Tensor, X: Tensor, gradient: Tensor) -> Tensors:
        of_B = _solved(adjoint(A), gradient)
        return -of_B @ adjoint(X), of_B

    return derived(lambda A, B: [factorised("solve", "the matrix is singular", A, B)], rule, A, B)[0]


def _holds_vectors(A: Tensor, B: Tensor) -> bool:
    return len(B._shape) == 1 or B._shape == A._shape[:-1]


@api("linalg.solve", out=True)
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    require_matrices("linalg.solve", A, square=True)
    if not left:
        return adjoint(_solved(adjoint(A), adjoint(B)))
    return _solved(A, B.unsqueeze(-1)).squeeze(-1) if _holds_vectors(A, B) else _solved(A, B)


@api("linalg.solve_triangular", out=True)
def solve_triangular(
    A: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    require_matrices("linalg.solve_triangular", A, square=True)
    A = A.triu(int(unitriangular)) if upper else A.tril(-int(unitriangular))
    A = A + identity_like(A) if unitriangular else A
    return _solved(A, B) if left else adjoint(_solved(adjoint(A), adjoint(B)))


@api("triangular_solve", method=True, out=True)
def triangular_solve(
    input: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Any:
    used = A.transpose(-1, -2) if transpose else A
    solution = solve_triangular(used, input, upper=upper != transpose, unitriangular=unitriangular)
    return TriangularSolution(solution, expanded(A, solution._shape[:-2] + A._shape[-2:]))


@api("cholesky_solve", method=True, out=True)
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    require_matrices("cholesky_solve", input2, square=True)
    lower = adjoint(input2) if upper else input2
    lower = lower - constant(lower).triu(1)  # that part is not read, but has a gradient
    return _solved(adjoint(lower), _solved(lower, input))


@api("cholesky_inverse", method=True, out=True)
def cholesky_inverse(input: Tensor, upper: bool = False) -> Tensor:
    require_matrices("cholesky_inverse", input, square=True)
    return cholesky_solve(identity_like(input), input, upper)


@api("linalg.inv", out=True)
def inv(A: Tensor) -> Tensor:
    require_matrices("linalg.inv", A, square=True)
    return _solved(A, identity_like(A))


@api("inverse", method=True, out=True)
def inverse(input: Tensor) -> Tensor:
    return inv(input)


def _cofactors(A: Tensor, determinant: Tensor) -> Tensor:
    if base.is_recording() or A._dtype.is_complex:
        return determinant.conj()[..., None, None] * adjoint(inv(A))
    u, s, vh = torch.linalg.svd(widest(A))  # a singular matrix has them too
    others = torch.where(identity_like(u) > 0, 1.0, s.unsqueeze(-2)).prod(-1)
    return cast((u * (others * linalg_det(u @ vh).unsqueeze(-1)).unsqueeze(-2)) @ vh, A._dtype)


@api("linalg.det", out=True)
def linalg_det(A: Tensor) -> Tensor:
    require_matrices("linalg.det", A, square=True)
    if 0 in A._shape:
        return zeros_from(A, A._shape[:-2]) + 1
    return derived(
        lambda A: [factorised("det", "it failed", A, shape=A._shape[:-2])],
        lambda A, determinant, gradient: [gradient[..., None, None] * _cofactors(A, determinant)],
        A,
    )[0]


@api("det", method=True)
def det(input: Tensor) -> Tensor:
    return linalg_det(input)


@api("linalg.slogdet", out=True)
def linalg_slogdet(A: Tensor) -> Any:
    require_matrices("linalg.slogdet", A, square=True)
    if 0 in A._shape:
        zeros = zeros_from(A, A._shape[:-2])
        return LinalgSLogDet(zeros + 1, zeros.real)

    def rule(A: Tensor, sign: Tensor, size: Tensor, of_sign: Tensor, of_size: Tensor) -> Tensors:
        turn = (of_sign * sign.conj()).imag * 1j if A._dtype.is_complex else 0
        return [(of_size + turn)[..., None, None] * adjoint(inv(A))]

    return LinalgSLogDet(
        *derived(lambda A: factorised("slogdet", "it failed", A, shape=A._shape[:-2]), rule, A)
    )


@api("slogdet", method=True, out=True)
def slogdet(input: Tensor) -> Any:
    return SLogDet(*linalg_slogdet(input))


@api("logdet", method=True)
def logdet(input: Tensor) -> Tensor:
    sign, size = linalg_slogdet(input)
    return size + sign.log() if input._dtype.is_complex else torch.where(sign < 0, math.nan, size)


def _is_significant(s: Tensor, A: Tensor, atol: Any, rtol: Any) -> Tensor:
    """Which singular values lie above the cutoff."""
    if rtol is None:
        rtol = torch.finfo(s._dtype).eps * max(A._shape[-2:]) * (True if atol is None else atol <= 0)
    cutoff = (s.amax(-1) if s._shape[-1] else s.sum(-1)) * rtol
    return s > (cutoff if atol is None else cutoff.clamp(min=atol)).unsqueeze(-1)


def _symmetric_if(hermitian: bool, A: Tensor) -> Tensor:
    return A.tril() + adjoint(A.tril(-1)) if hermitian else A


@api("linalg.pinv", out=True)
def pinv(
    A: Tensor, rcond: Any = None, hermitian: bool = False, *, atol: Any = None, rtol: Any = None
) -> Tensor:
    require_matrices("linalg.pinv", A)

    def compute(A: Tensor) -> Tensors:
        u, s, vh = torch.linalg.svd(_symmetric_if(hermitian, A), False)
        kept = _is_significant(s, A, atol, rtol if rcond is None else rcond)
        return [(adjoint(vh) * torch.where(kept, 1 / s, 0.0).unsqueeze(-2)) @ adjoint(u)]

    def rule(A: Tensor, P: Tensor, gradient: Tensor) -> Tensors:
        left, right = adjoint(gradient) @ P @ adjoint(P), adjoint(P) @ P @ adjoint(gradient)
        return [left - A @ (P @ left) + right - (right @ P) @ A - adjoint(P) @ gradient @ adjoint(P)]

    return derived(compute, rule, A)[0]


@api("pinverse", method=True)
def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    return pinv(input, rcond)


@api("linalg.matrix_rank", out=True)
def matrix_rank(
    input: Tensor, tol: Any = None, hermitian: bool = False, *, atol: Any = None, rtol: Any = None
) -> Tensor:
    s = torch.linalg.svdvals(_symmetric_if(hermitian, constant(input)))
    return _is_significant(s, input, *((atol, rtol) if tol is None else (tol, 0))).sum(-1)


@api("linalg.lstsq")
def lstsq(input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Any:
    """The driver decides only which results are filled in."""
    if driver not in (None, "gels", "gelsy", "gelsd", "gelss"):
        raise RuntimeError(f"{driver!r} is no driver of lstsq")
    holds_vectors = _holds_vectors(input, b)
    b = b.unsqueeze(-1) if holds_vectors else b
    solution, rank = pinv(input, rcond) @ b, matrix_rank(input, rtol=rcond)
    (rows, columns), residuals = input._shape[-2:], filled((0,), 0, input._dtype.to_real())
    values = torch.linalg.svdvals(constant(input)) if driver in ("gelsd", "gelss") else residuals
    if driver not in (None, "gelsy") and rows > columns and (rank == columns).all():
        residuals = (input @ solution - b).abs().square().sum(-2)
    rank = filled((0,), 0, dtypes.int64) if driver == "gels" else rank
    return LeastSquares(solution.squeeze(-1) if holds_vectors else solution, residuals, rank, values)


@api("linalg.cond", out=True)
def cond(A: Tensor, p: Any = None) -> Tensor:
    if p in (None, 2, -2):
        s = torch.linalg.svdvals(A)
        return s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    return torch.linalg.matrix_norm(A, p) * torch.linalg.matrix_norm(inv(A), p)


@api("matrix_power", "linalg.matrix_power", method=True, out=True)
def matrix_power(input: Tensor, n: int) -> Tensor:
    if len(input._shape) < 2 or input._shape[-1] != input._shape[-2]:
        raise RuntimeError(f"matrix_power takes square matrices, not the shape {list(input._shape)}")
    if n == 0:
        return identity_like(input) + zeros_from(input)
    power = factor = inv(input) if n < 0 else input
    for bit in f"{abs(n):b}"[1:]:
        power = power @ power @ factor if bit == "1" else power @ power
    return power


@api("matrix_exp", "linalg.matrix_exp", method=True)
def matrix_exp(input: Tensor) -> Tensor:
    """Taylor's series of a small enough fraction, squared back up."""
    require_matrices("matrix_exp", input, square=True)
    size = 0.0 if 0 in input._shape else float(constant(input).abs().sum(-1).max())
    halvings = max(math.frexp(size)[1] + 1, 0)
    small = widest(input) * 0.5**halvings
    result = one = identity_like(small)
    for order in range(14, 0, -1):
        result = one + small @ result / order
    for _ in range(halvings):
        result = result @ result
    return cast(result, input._dtype)
