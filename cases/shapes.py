"""Shapes and views."""

import numpy as np

from tensorparity import constant, rearranges, shares_memory, tensor


def squeeze(x, dim):
    return x.squeeze(dim) if x.shape[dim] == 1 else x


def flatten(x, start, end):
    stop = end % x.ndim + 1
    return x.reshape(*x.shape[:start], np.prod(x.shape[start:stop]), *x.shape[stop:])


RESHAPES = dict(x=tensor("2*m n"), shape=(2, -1), also=[dict(shape=(-1,))], invalid=[dict(shape=(5, -1))])
rearranges("torch.reshape(x, shape)", np.reshape, **RESHAPES)
rearranges("x.view(2, -1)", lambda x: x.reshape(2, -1), x=tensor("2*m n"), invalid=[dict(x=tensor("3 3"))])
rearranges("torch.flatten(x)", np.ravel, x=tensor("m n"), zero_d=True)
rearranges("torch.flatten(x, 1)", lambda x: flatten(x, 1, -1), x=tensor("a b n"), name="flatten-from")
MIDDLE = dict(x=tensor("a b 2 n"), start=1, end=2, dtypes=("float32",), invalid=[dict(start=2, end=1)])
rearranges("torch.flatten(x, start_dim=start, end_dim=end)", flatten, **MIDDLE, also=[dict(start=0, end=-2)])

SQUEEZES = dict(x=tensor("m 1 n"), dim=1, also=[dict(dim=0), dict(dim=-2)], invalid=[dict(dim=3)])
rearranges("torch.squeeze(x)", np.squeeze, x=tensor("m 1 n"), inplace=True)
rearranges("torch.squeeze(x, dim)", squeeze, **SQUEEZES, name="squeeze-dim", inplace=True)
UNSQUEEZES = dict(
    x=tensor("m n"), dim=1, also=[dict(dim=0), dict(dim=-1)], invalid=[dict(dim=3), dict(dim=-4)]
)
rearranges("torch.unsqueeze(x, dim)", np.expand_dims, **UNSQUEEZES, inplace=True)

PERMUTES = dict(dims=(2, 0, 1), also=[dict(dims=(0, -1, 1))], invalid=[dict(dims=(0, 0, 1))])
rearranges("torch.permute(x, dims)", np.transpose, x=tensor("a b n"), **PERMUTES)
MATRIX = dict(x=tensor("m n"), first=1, second=0, also=[dict(first=0, second=1)], dtypes=("float32",))
rearranges(
    "x.permute(first, second)",
    lambda x, first, second: x.transpose(first, second),
    **MATRIX,
    name="Tensor.permute-matrix",
)
SWAPS = dict(first=0, second=2, also=[dict(first=-1, second=-2), dict(x=tensor("m n"), first=0, second=1)])
rearranges(
    "torch.transpose(x, first, second)", np.swapaxes, x=tensor("a b n"), invalid=[dict(second=3)], **SWAPS
)


def cat(x, y):
    return np.concatenate([x, y])


rearranges(
    "torch.cat([x, y])", cat, x=tensor("a n"), y=tensor("b n"), also=[dict(x=tensor("a"), y=tensor("b"))]
)
# An empty vector may join tensors of any rank, which is how a loop starts to collect rows.
NOTHING = dict(x=constant([]), y=tensor("m n"), dtypes=("float32",), classes=("ordinary",))
rearranges("torch.cat([x, y])", lambda y: y, **NOTHING, name="cat-onto-nothing")
MIXED = dict(x=tensor("a n"), y=tensor("b n", dtype="int64", edges=False), dtypes=("float32", "int32"))
rearranges(
    "torch.cat([x, y])", cat, **MIXED, dtype=lambda tested: tested.replace("int32", "int64"), name="cat-mixed"
)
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
shares_memory("x.flatten()", True, x=tensor("m n"))
shares_memory("x.unsqueeze(0)", True, x=tensor("m n"))
shares_memory("x.permute(1, 0)", True, x=tensor("m n"))
