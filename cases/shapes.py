"""Shapes and views."""

import numpy as np

from tensorparity import rearranges, shares_memory, tensor


def squeeze(x, dim):
    return x.squeeze(dim) if x.shape[dim] == 1 else x


def flatten(x, start):
    return x.reshape(*x.shape[:start], np.prod(x.shape[start:]))


RESHAPES = dict(x=tensor("2*m n"), shape=(2, -1), also=[dict(shape=(-1,))], invalid=[dict(shape=(5, -1))])
rearranges("torch.reshape(x, shape)", np.reshape, **RESHAPES)
rearranges("x.view(2, -1)", lambda x: x.reshape(2, -1), x=tensor("2*m n"), invalid=[dict(x=tensor("3 3"))])
rearranges("torch.flatten(x)", np.ravel, x=tensor("m n"), zero_d=True)
rearranges("torch.flatten(x, 1)", lambda x: flatten(x, 1), x=tensor("a b n"), name="flatten-from")

SQUEEZES = dict(x=tensor("m 1 n"), dim=1, also=[dict(dim=0), dict(dim=-2)], invalid=[dict(dim=3)])
rearranges("torch.squeeze(x)", np.squeeze, x=tensor("m 1 n"), inplace=True)
rearranges("torch.squeeze(x, dim)", squeeze, **SQUEEZES, name="squeeze-dim", inplace=True)
UNSQUEEZES = dict(x=tensor("m n"), dim=1, also=[dict(dim=0), dict(dim=-1)], invalid=[dict(dim=3)])
rearranges("torch.unsqueeze(x, dim)", np.expand_dims, **UNSQUEEZES, inplace=True)

PERMUTES = dict(dims=(2, 0, 1), also=[dict(dims=(0, -1, 1))], invalid=[dict(dims=(0, 0, 1))])
rearranges("torch.permute(x, dims)", np.transpose, x=tensor("a b n"), **PERMUTES)
SWAPS = dict(first=0, second=2, also=[dict(first=-1, second=-2), dict(x=tensor("m n"), first=0, second=1)])
rearranges("torch.transpose(x, first, second)", np.swapaxes, x=tensor("a b n"), **SWAPS)

rearranges("torch.cat([x, y])", lambda x, y: np.concatenate([x, y]), x=tensor("a n"), y=tensor("b n"))
rearranges(
    "torch.cat([x, y], dim=dim)",
    lambda x, y, dim: np.concatenate([x, y], dim),
    x=tensor("m a"),
    y=tensor("m b"),
    dim=1,
    also=[dict(dim=-1), dict(x=tensor("a"), y=tensor("b"), dim=0)],
    invalid=[dict(x=tensor("2 3"), y=tensor("3 3"))],
)
PAIR = dict(x=tensor("m n"), y=tensor("m n"))
rearranges("torch.stack([x, y])", lambda x, y: np.stack([x, y]), **PAIR, invalid=[dict(y=tensor("2 3"))])
rearranges(
    "torch.stack([x, y], dim=dim)",
    lambda x, y, dim: np.stack([x, y], dim),
    **PAIR,
    dim=1,
    also=[dict(dim=-1)],
)

shares_memory("x.view(-1)", True, x=tensor("m n"))
shares_memory("x.reshape(-1)", True, x=tensor("m n"))
shares_memory("x.transpose(0, 1)", True, x=tensor("m n"))
shares_memory("x.clone()", False, x=tensor("m n"))
