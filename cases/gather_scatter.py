"""Reading and writing through an index tensor or a mask, and filling."""

from functools import partial

import numpy as np

from tensorparity import EXACT, SCALED, constant, indices, mask, rearranges, scenario, tensor

common = partial(rearranges, x=tensor("m n"), dtypes=("float32", "float64", "int64", "bool"))
rare = partial(common, dtypes=("float32",))
adds = partial(common, dtypes=("float32", "int64"), tolerance=SCALED)


def places(index, dim):
    """Each element's own position, with `index` in place of the one along `dim`."""
    grid = list(np.indices(index.shape))
    grid[dim] = index
    return tuple(grid)


def along(index, dim):
    return (slice(None),) * (dim % 2) + (index,)


def put(x, where, value):
    x = x.copy()
    x[where] = value
    return x


def add(x, where, value):
    x = x.copy()
    np.add.at(x, where, value)
    return x


def gather(x, dim, index):
    return x[places(index, dim)]


def scatter(x, dim, index, src):
    return put(x, places(index, dim), src[tuple(map(slice, index.shape))])


def past_the_end(rank, **others):
    return dict(x=tensor("2 3"), index=constant(np.full((1,) * rank, 3), "int64"), **others)


# A position along another axis than `dim` is an index too, so `index` may be smaller than x.
GATHERS = [dict(dim=0, index=indices("k n", below="m")), dict(x=tensor("m+1 n"), dim=-1)]
common(
    "torch.gather(x, dim, index)",
    gather,
    dim=1,
    index=indices("m k", below="n"),
    also=GATHERS,
    invalid=[past_the_end(2)],
)
rare(
    "torch.gather(x, dim=1, index=index)",
    lambda x, index: gather(x, 1, index),
    index=indices("m k", below="n"),
)
rare(
    "torch.take_along_dim(x, index, 1)",
    lambda x, index: np.take_along_axis(x, index, 1),
    index=indices("m k", below="n"),
    also=[dict(index=indices("1 k", below="n"))],
)
rare("torch.take(x, index)", np.take, x=tensor("2 n"), index=indices("k", below="2*n"))
SELECTS = [dict(x=tensor("m m"), dim=1), dict(x=tensor("m m"), dim=-1)]
common(
    "torch.index_select(x, dim, index)",
    lambda x, dim, index: x[along(index, dim)],
    dim=0,
    index=indices("k", below="m"),
    also=SELECTS,
    invalid=[past_the_end(1, dim=1)],
)

# Where an index repeats, PyTorch does not say which write wins.
SLOTS = dict(index=indices("m k", below="n", distinct=True))
SCATTERS = [dict(dim=0, index=indices("1 n", below="m"), src=tensor("1 n")), dict(dim=-1)]
common(
    "torch.scatter(x, dim, index, src)",
    scatter,
    dim=1,
    **SLOTS,
    src=tensor("m k"),
    also=SCATTERS,
    inplace=True,
)
rare(
    "torch.scatter(x, 1, index, 1.0)",
    lambda x, index: put(x, places(index, 1), 1),
    index=indices("m k", below="n"),
    name="scatter-value",
    inplace=True,
)
adds(
    "torch.scatter_add(x, 1, index, src)",
    lambda x, index, src: add(x, places(index, 1), src),
    index=indices("m k", below="n"),
    src=tensor("m k"),
    inplace=True,
)

COLUMNS = dict(dim=1, index=indices("k", below="n"), source=tensor("m k"))
ROWS = dict(index=indices("k", below="m"), source=tensor("k n"))
adds(
    "torch.index_add(x, dim, index, source)",
    lambda x, dim, index, source: add(x, along(index, dim), source),
    dim=0,
    **ROWS,
    also=[COLUMNS],
    inplace=True,
)
rare(
    "torch.index_fill(x, 1, index, -1.5)",
    lambda x, index: put(x, along(index, 1), -1.5),
    index=indices("k", below="n"),
    inplace=True,
)
rare(
    "torch.index_copy(x, 0, index, source)",
    put,
    index=indices("k", below="m", distinct=True),
    source=tensor("k n"),
    inplace=True,
)
adds("x.index_put_((index,), source, accumulate=True)", add, **ROWS, writes=True)

FILLS = [dict(value=-np.inf), dict(value=0.1), dict(where=mask("n")), dict(x=tensor("m 1"), where=mask("n"))]
rearranges(
    "torch.masked_fill(x, where, value)",
    lambda x, where, value: np.where(where, value, x),
    x=tensor("m n"),
    where=mask("m n"),
    value=1,
    also=FILLS,
    inplace=True,
)
rare(
    "x.masked_fill(where, -1e9)",
    lambda x, where: np.where(where, -1e9, x),
    where=mask("m n"),
    name="Tensor.masked_fill-large",
    dtypes=("float32", "float64"),
)
common(
    "torch.masked_select(x, where)",
    lambda x, where: x[np.broadcast_to(where, x.shape)],
    where=mask("m n"),
    also=[dict(where=mask("n"))],
)
rare(
    "x.masked_scatter(where, source)",
    lambda x, where, source: put(x, where, source.flat[: where.sum()]),
    where=mask("m n"),
    source=tensor("m n"),
)

writes = partial(common, writes=True)
writes("x.fill_(value); x", np.full_like, api="torch.Tensor.fill_", value=1, also=[dict(value=-np.inf)])
writes("x.zero_(); x", np.zeros_like, api="torch.Tensor.zero_")
COPIES = [dict(y=tensor("n")), dict(y=tensor("m n", dtype="float64", edges=False))]
writes(
    "x.copy_(y); x",
    lambda x, y: put(x, ..., y),
    api="torch.Tensor.copy_",
    y=tensor("m n"),
    also=COPIES,
    invalid=[dict(y=tensor("2"))],
)
rare(
    "x.fill_diagonal_(9); x",
    lambda x: np.where(np.eye(*x.shape), 9, x),
    api="torch.Tensor.fill_diagonal_",
    writes=True,
)

through_a_view = partial(scenario, aspect="aliasing", tolerance=EXACT, x=tensor("m n"))


@through_a_view("torch.Tensor.fill_", lambda x: put(x, np.s_[:, 0], 9))
def filling_a_column_changes_the_matrix(torch, x):
    x[:, 0].fill_(9)
    return x


@through_a_view("torch.Tensor.copy_", lambda x, y: put(x, np.s_[:, 0], y), y=tensor("m"))
def copying_into_a_column_changes_the_matrix(torch, x, y):
    x[:, 0].copy_(y)
    return x
