"""The LU decomposition, a column at a time, so that the framework's autograd gives its gradient."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.core.views import expanded, reshaped
from tensorparity.compat.ops import matrices
from tensorparity.compat.ops.along_axes import named_result, take

Factored = named_result("linalg_lu_factor", "LU pivots")
PLU, Unpacked = named_result("linalg_lu", "P L U"), named_result("lu_unpack", "P L U")


def _swapped(runs: Tensor, row: int, others: Tensor) -> Tensor:
    """In each matrix, `row` changes places with its row in `others`."""
    places = torch.arange(runs._shape[1]).view(1, -1, 1)
    order = torch.where(places == row, others, torch.where(places == others, row, places))
    return take(runs, expanded(order, runs._shape))


def _factored(A: Tensor, pivot: bool) -> tuple[Tensor, Tensor]:
    matrices.require_matrices("lu", A)
    if not pivot:
        raise not_supported("lu with pivot=False")
    *batch, rows, columns = A._shape
    rank = min(rows, columns)
    if 0 in A._shape:
        return A, filled((*batch, rank), 0, dtypes.int32)
    work, pivots = reshaped(A, (math.prod(batch), rows, columns)), []
    down, across = torch.arange(rows).unsqueeze(1), torch.arange(columns)
    for at in range(rank):
        pivots.append(constant(work)[:, at:, at : at + 1].abs().argmax(1, True) + at)
        work = _swapped(work, at, pivots[-1])
        corner = work[:, at : at + 1, at : at + 1]
        factors = work[:, :, at : at + 1] / torch.where(corner == 0, 1.0, corner)
        below = torch.where(across == at, factors, work - factors * work[:, at : at + 1])
        work = torch.where((down > at) & (across >= at), below, work)
    return reshaped(work, A._shape), reshaped(cast(torch.cat(pivots, 1) + 1, dtypes.int32), (*batch, rank))


@api("linalg.lu_factor", out=True)
def lu_factor(A: Tensor, *, pivot: bool = True) -> Any:
    LU, pivots = _factored(A, pivot)
    if (LU.diagonal(0, -2, -1) == 0).any():
        raise RuntimeError("linalg.lu_factor: the matrix is singular")
    return Factored(LU, pivots)


@api("lu", method=True, out=True)
def lu(A: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    refuse("torch.lu", get_infos=get_infos)
    return _factored(A, pivot)


@api("lu_unpack", out=True)
def lu_unpack(
    LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True
) -> Any:
    *batch, rows, columns = LU_data._shape
    rank, count, dtype = min(rows, columns), math.prod(batch), LU_data._dtype
    P = L = U = filled((0,), 0, dtype)
    if unpack_data:
        L = LU_data[..., :rank].tril(-1) + matrices.identity((), rows, rank, dtype)
        U = LU_data[..., :rank, :].triu()
    if unpack_pivots:
        if ((LU_pivots < 1) | (LU_pivots > rows)).any():
            raise RuntimeError(f"lu_unpack needs pivots from 1 to {rows}")
        others = reshaped(cast(LU_pivots, dtypes.int64) - 1, (count, rank, 1))
        P = matrices.identity((count,), rows, rows, dtype)
        for at in reversed(range(rank)):
            P = _swapped(P, at, others[:, at : at + 1])
        P = reshaped(P, (*batch, rows, rows))
    return Unpacked(P, L, U)


@api("linalg.lu", out=True)
def linalg_lu(A: Tensor, *, pivot: bool = True) -> Any:
    return PLU(*lu_unpack(*_factored(A, pivot)))


@api("linalg.lu_solve", out=True)
def linalg_lu_solve(
    LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False
) -> Tensor:
    P, L, U = lu_unpack(LU, pivots)
    A = matrices.adjoint(P @ L @ U) if adjoint else P @ L @ U
    batch = torch.broadcast_shapes(A._shape[:-2], B._shape[:-2])  # else B might pass for a batch of vectors
    return torch.linalg.solve(A, expanded(B, (*batch, *B._shape[-2:])), left=left)


@api("lu_solve", method=True, out=True)
def lu_solve(input: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    return linalg_lu_solve(LU_data, LU_pivots, input)
