"""Factorisations of batches of matrices, without gradients. A failure raises ArithmeticError."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import paddle


@contextlib.contextmanager
def _failing_as_arithmetic(*signs: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RuntimeError) as error:
        if not any(sign in str(error).lower() for sign in signs):
            raise
        raise ArithmeticError from None


def solve(a: Any, b: Any) -> Any:
    with _failing_as_arithmetic("invertible", "singular"):
        return paddle.linalg.solve(a.contiguous(), b.contiguous())


def slogdet(a: Any) -> tuple[Any, Any]:
    """Paddle's own takes the logarithm of a determinant that may have overflowed."""
    factors, pivots = paddle.linalg.lu(a.contiguous())
    diagonal = factors.diagonal(0, -2, -1).contiguous()
    swaps = (pivots != paddle.arange(1, a.shape[-1] + 1, dtype=pivots.dtype)).sum(-1)
    return paddle.sgn(diagonal).prod(-1) * (1 - swaps % 2 * 2).astype(a.dtype), diagonal.abs().log().sum(-1)


def det(a: Any) -> Any:
    return paddle.linalg.det(a.contiguous())


def cholesky(a: Any) -> Any:
    with _failing_as_arithmetic("positive definite", "singular"):
        return paddle.linalg.cholesky(a.contiguous())


def qr(a: Any, complete: bool) -> tuple[Any, ...]:
    return tuple(paddle.linalg.qr(a.contiguous(), "complete" if complete else "reduced"))


def svd(a: Any, full: bool) -> tuple[Any, ...]:
    with _failing_as_arithmetic("converge", "info"):
        return tuple(paddle.linalg.svd(a.contiguous(), full))


def eigh(a: Any) -> tuple[Any, ...]:
    with _failing_as_arithmetic("converge"):
        return tuple(paddle.linalg.eigh(a.contiguous()))


def eig(a: Any) -> tuple[Any, ...]:
    """The real and the imaginary parts of the values, then of the vectors."""
    with _failing_as_arithmetic("converge", "failed"):
        return tuple(part for z in paddle.linalg.eig(a.contiguous()) for part in (z.real(), z.imag()))
