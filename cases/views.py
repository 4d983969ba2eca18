"""Views that broadcast, reorder or split a tensor."""

from functools import partial

import numpy as np

from tensorparity import EXACT, rearranges, scenario, shares_memory, tensor

common = partial(rearranges, x=tensor("m n"), dtypes=("float32", "int64", "bool"))
rare = partial(common, dtypes=("float32",))


def expand(x, sizes):
    kept = (1,) * (len(sizes) - x.ndim) + x.shape
    return np.broadcast_to(x, [old if new == -1 else new for old, new in zip(kept, sizes, strict=True)])


def split(x, sizes, dim):
    if isinstance(sizes, int):
        return np.split(x, range(sizes, x.shape[dim], sizes), dim)
    return np.split(x, np.cumsum(sizes)[:-1], dim)


def chunk(x, chunks, dim):
    return split(x, -(-x.shape[dim] // chunks), dim) if x.shape[dim] else [x] * chunks


def narrow(x, dim, start, length):
    return x.take(range(start, start + length), dim)


def unfold(x, size, step):
    return np.lib.stride_tricks.sliding_window_view(x, size, 1)[:, ::step]


def like(shape):
    """A tensor that lends only its shape."""
    return tensor(shape, edges=False, gradient=False)


MISFITS = [dict(x=tensor("2 2"), sizes=(2, 3)), dict(x=tensor("2 3"), sizes=(2, 1))]
common(
    "x.expand(*sizes)", expand, x=tensor("m 1"), sizes=(-1, 3), also=[dict(sizes=(2, -1, 3))], invalid=MISFITS
)
common("x.expand_as(y)", lambda x, y: expand(x, y.shape), x=tensor("m 1"), y=like("m n"))
rare("torch.broadcast_to(x, sizes)", expand, x=tensor("1 3"), sizes=(2, 3), invalid=MISFITS)
rare("torch.broadcast_tensors(x, y)", np.broadcast_arrays, x=tensor("m 1"), y=tensor("n"), method=False)
VECTORS = dict(x=tensor("m"), y=tensor("n"), method=False)
rare("torch.meshgrid(x, y)", partial(np.meshgrid, indexing="ij"), **VECTORS)
rare(
    "torch.meshgrid(x, y, indexing=order)",
    lambda x, y, order: np.meshgrid(x, y, indexing=order),
    **VECTORS,
    order="ij",
    also=[dict(order="xy")],
)

rare("x.view_as(y)", lambda x, y: x.reshape(y.shape), y=like("n m"), invalid=[dict(y=like("2 2"))])
rare("x.reshape_as(y)", lambda x, y: x.reshape(y.shape), y=like("n m"), invalid=[dict(y=like("2 2"))])
rare("torch.ravel(x)", np.ravel)
rare("torch.unflatten(x, 1, (2, -1))", lambda x: x.reshape(len(x), 2, x.shape[1] // 2), x=tensor("m 2*n"))
rearranges("x.contiguous()", lambda x: x, x=tensor("m n"))
rearranges("torch.clone(x)", lambda x: x, x=tensor("m n"), zero_d=True)

common("torch.t(x)", np.transpose, also=[dict(x=tensor("n"))], invalid=[dict(x=tensor("a b n"))])
common("x.T", np.transpose)
rare("x.mT", lambda x: x.swapaxes(-1, -2), x=tensor("a m n"))
rare("torch.movedim(x, old, new)", np.moveaxis, x=tensor("a b n"), old=0, new=-1, also=[dict(old=2, new=1)])
rare("torch.swapaxes(x, 0, -1)", lambda x: x.swapaxes(0, -1), x=tensor("a b n"))

common("torch.split(x, size)", lambda x, size: split(x, size, 0), size=2, also=[dict(x=tensor("6 n"))])
SECTIONS = dict(x=tensor("m 4"), sizes=[1, 3], dim=1, also=[dict(sizes=[2, 0, 2]), dict(sizes=3, dim=-1)])
rare("torch.split(x, sizes, dim=dim)", split, **SECTIONS, invalid=[dict(sizes=[1, 2])])
common("torch.chunk(x, chunks)", lambda x, chunks: chunk(x, chunks, 0), chunks=2, also=[dict(chunks=1)])
rare(
    "torch.chunk(x, chunks, dim=dim)",
    chunk,
    x=tensor("m 3*n"),
    chunks=3,
    dim=-1,
    also=[dict(x=tensor("m 4"))],
)
rare(
    "torch.tensor_split(x, parts, 1)",
    lambda x, parts: np.array_split(x, parts, 1),
    parts=3,
    also=[dict(parts=[1, 2])],
)
common("torch.unbind(x)", lambda x: list(x), x=tensor("3 n"))
rare("torch.unbind(x, dim=-1)", lambda x: list(x.T), x=tensor("m 2"))
WINDOWS = dict(start=1, length=2, also=[dict(x=tensor("8 n"), start=-7)], invalid=[dict(length=9)])
rare(
    "torch.narrow(x, 0, start, length)",
    lambda x, start, length: narrow(x, 0, start, length),
    x=tensor("m+5 n"),
    **WINDOWS,
)
# The case above checks the gradient.
rare(
    "x.narrow(-1, 1, 2)", lambda x: x[:, 1:3], x=tensor("m n+3"), name="Tensor.narrow-columns", gradient=False
)
rare("x[1:].narrow(0, 0, 1)", lambda x: x[1:2], x=tensor("m+3 n"), name="Tensor.narrow-view", gradient=False)
rare("torch.select(x, 1, index)", lambda x, index: x[:, index], index=-1, invalid=[dict(index=3)])
STEPS = dict(size=2, step=1, also=[dict(step=3), dict(x=tensor("m 2"))], invalid=[dict(size=9)])
rare("x.unfold(1, size, step)", unfold, x=tensor("m n+2"), **STEPS)

shares = partial(shares_memory, x=tensor("m n"))
shares("x.clone()", False)
shares("x.contiguous()", True)
shares("x.t()", True)
shares("x.narrow(0, 0, 2)", True, x=tensor("2 n"))


@scenario(
    "torch.Tensor.clone",
    lambda x: (np.vstack([x[:1] * 0 + 9, x[1:]]), x),
    x=tensor("m n"),
    aspect="aliasing",
    tolerance=EXACT,
)
def writing_a_row_of_a_clone_spares_the_source(torch, x):
    copy = x.clone()
    copy[0] = 9
    return copy, x
