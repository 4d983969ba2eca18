"""Inverses, determinants and factorisations."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

from .reductions import prod, wide

RENAMES = {"torch.linalg.slogdet": paddle.compat.slogdet}


@rewrite("torch.linalg.det", "torch.det", "torch.Tensor.det")
def det(A: Any) -> Any:
    """Paddle's gradient inverts the matrix. That of the singular values exists for every matrix."""
    if not A.size:
        return paddle.linalg.det(A)
    u, s, vh = paddle.linalg.svd(wide(A))
    return (paddle.linalg.det(u @ vh).detach() * prod(s, -1)).astype(A.dtype)


@rewrite("torch.linalg.svd")
def svd(A: Any, full_matrices: bool = True) -> Any:
    return paddle.linalg.svd(A, full_matrices)


@rewrite("torch.linalg.svdvals")
def svdvals(A: Any) -> Any:
    return paddle.linalg.svd(A)[1]


@rewrite("torch.linalg.eigh")
def eigh(A: Any) -> Any:
    """The eigenvalues get their gradient from v'Av, because Paddle's own is wrong for a batch."""
    values, vectors = paddle.linalg.eigh(A)
    quotients = (vectors.detach() * (A @ vectors.detach())).sum(-2) if A.size else values
    return values.detach() + (quotients - quotients.detach()), vectors


@rewrite("torch.linalg.eigvalsh")
def eigvalsh(A: Any) -> Any:
    return eigh(A)[0]


@rewrite("torch.linalg.pinv")
def pinv(A: Any) -> Any:
    return paddle.linalg.pinv(A, paddle.finfo(A.dtype).eps * max(A.shape[-2:]))
