"""Copies that repeat, reverse, join or mask out elements."""

from functools import partial

import numpy as np

from tensorparity import indices, rearranges, tensor

common = partial(rearranges, x=tensor("m n"), dtypes=("float32", "int64", "bool"))
rare = partial(common, dtypes=("float32",))


def diag_embed(x):
    return np.where(np.eye(x.shape[-1], dtype=bool), x[..., None], 0)


REPEATS = dict(counts=(2, 3), also=[dict(counts=(2, 1, 2)), dict(counts=(0, 1))])
common("x.repeat(*counts)", np.tile, **REPEATS, invalid=[dict(counts=(2,))])
rare("torch.tile(x, counts)", np.tile, counts=(2, 3), also=[dict(counts=(2,))])
rare("torch.repeat_interleave(x, 2)", lambda x: np.repeat(x, 2))
common("torch.repeat_interleave(x, count, dim=dim)", np.repeat, count=3, dim=1, also=[dict(dim=-2)])
rare(
    "torch.repeat_interleave(x, counts, 0)",
    lambda x, counts: np.repeat(x, counts, 0),
    counts=indices("m", below="3"),
    name="repeat_interleave-counts",
)

common(
    "torch.flip(x, dims)",
    np.flip,
    dims=(1,),
    also=[dict(dims=(0, -1)), dict(dims=[-1])],
    invalid=[dict(dims=[2])],
)
# A fixed width, since what a roll does depends on how the shift compares with it.
rare("torch.roll(x, 1)", lambda x: np.roll(x, 1), x=tensor("3 2"))
SHIFTS = [dict(shifts=-7, dims=-1), dict(x=tensor("3 5"), shifts=(1, -2), dims=(0, 1))]
rare("torch.roll(x, shifts, dims=dims)", np.roll, x=tensor("m 5"), shifts=2, dims=1, also=SHIFTS)
rare("torch.rot90(x)", np.rot90)

DIAGONALS = dict(diagonal=1, also=[dict(diagonal=-1), dict(x=tensor("a m n"))])
common("torch.tril(x)", np.tril, inplace=True, invalid=[dict(x=tensor("n"))])
rare("torch.tril(x, diagonal=diagonal)", np.tril, **DIAGONALS)
common("torch.triu(x)", np.triu, inplace=True)
rare("torch.triu(x, diagonal=diagonal)", np.triu, **DIAGONALS)
rare("torch.diag(x)", np.diag, x=tensor("n"), also=[dict(x=tensor("m n"))])
rare(
    "torch.diag(x, diagonal=diagonal)",
    np.diag,
    x=tensor("n"),
    diagonal=1,
    also=[dict(x=tensor("n n"), diagonal=-1)],
)
rare("torch.diagonal(x)", np.diagonal)
rare(
    "torch.diagonal(x, offset=1, dim1=-2, dim2=-1)",
    lambda x: np.diagonal(x, 1, -2, -1),
    x=tensor("a m n"),
    name="diagonal-batched",
)
rare("torch.diag_embed(x)", diag_embed)

SIDE_BY_SIDE = dict(x=tensor("m a"), y=tensor("m b"))
rare("torch.concat([x, y], 1)", lambda x, y: np.concatenate([x, y], 1), **SIDE_BY_SIDE)
rare(
    "torch.hstack([x, y])",
    lambda x, y: np.hstack([x, y]),
    **SIDE_BY_SIDE,
    also=[dict(x=tensor("a"), y=tensor("b"))],
)
rare("torch.vstack([x, y])", lambda x, y: np.vstack([x, y]), x=tensor("m n"), y=tensor("n"))
