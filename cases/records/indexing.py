"""Reading and writing by index."""

from functools import partial

import numpy as np

from tensorparity import EXACT, Domain, constant, indices, mask, record, tensor, written

X, MATRIX = tensor("2 3 4"), tensor("3 4")
moves = partial(record, tolerance=EXACT)
WRITING = "method inplace"

PARTS = dict(
    i=constant([1, 0], "int64"),
    j=constant([[2], [0], [-2]], "int64"),
    rows=constant([True, False], "bool"),
    cells=constant([[True, False, True], [False, True, True]], "bool"),
    last=constant([True, False, True, True], "bool"),
)
KEYS = [
    "1", "-1, 1:", "..., ::2", ":, None, 1", "None, ..., -1", "i", ":, i", "..., i", "None, :, i", "None, i", "i, None, i",
    "i, :, i", "i, j", ":, j, i", "0, :, i", "i, 1:, 0", "[1, 0]", ":, [2, 0], [1, 3]", "rows", "cells", "..., last",
    "cells, 1:", "rows, :, 1", "None, cells", "1, :, last",
]  # fmt: skip


def index(text):
    words = text.replace(",", " ").split()
    return written(text, **{name: part for name, part in PARTS.items() if name in words})


def picked(x, key):
    """PyTorch applies a whole number before the tensors, so it does not count as one of them as in NumPy."""
    key = key if isinstance(key, tuple) else (key,)
    return picked(x[key[0]], key[1:] or (...,)) if isinstance(key[0], int) else x[key]


def assigned(x, key, value):
    flat = x.flatten()
    flat[picked(np.arange(x.size).reshape(x.shape), key)] = np.reshape(value, ())
    return flat.reshape(x.shape)


moves("x[key]", lambda x, key: picked(x, key), x=X, key=list(map(index, KEYS)))
moves(
    "x[key] = value; x",
    assigned,
    api="torch.Tensor.__setitem__",
    x=X,
    key=list(map(index, KEYS)),
    value=[1.5, tensor("1")],
    writes=True,
)


def written_through(x, view, value):
    x = x.copy()
    view(x)[1] = np.reshape(value, ())
    return x


VIEWS = ["[0]", "[:, 1]", "[..., 1:]", ".reshape(-1)", ".reshape(4, 6)", ".swapaxes(0, 1)", "[None][0]"]
moves(
    "(view)(x)[1] = value; x",
    written_through,
    api="torch.Tensor.__setitem__",
    label="views",
    x=X,
    view=[written(f"lambda whole: whole{text}") for text in VIEWS],
    value=[1.5, tensor("1")],
    views=False,
    writes=True,
    dtypes="float32",
    aspect="aliasing",
)


def along(index, dim):
    """The full index that `gather` and `scatter` mean."""
    places = list(np.indices(index.shape))
    places[dim] = index
    return tuple(places)


def rows_of(index, dim, x):
    return (slice(None),) * (dim % x.ndim) + (index,)


def replaced(x, places, values):
    x = x.copy()
    x[places] = values
    return x


def combined(x, places, values, reduce, include_self=True):
    start = {"sum": 0.0, "mean": 0.0, "prod": 1.0, "amax": -np.inf, "amin": np.inf}[reduce]
    result, counts = x.copy() if include_self else replaced(x, places, start), np.zeros(x.shape)
    {"prod": np.multiply, "amax": np.maximum, "amin": np.minimum}.get(reduce, np.add).at(
        result, places, values
    )
    np.add.at(counts, places, 1)
    return result / np.maximum(counts + include_self, 1) if reduce == "mean" else result


def scatter(x, dim, index, src):
    return replaced(x, along(index, dim), src)


def scatter_reduce(x, dim, index, src, reduce, *, include_self=True):
    return combined(x, along(index, dim), src[tuple(map(slice, index.shape))], reduce, include_self)


def take_along_dim(x, indices, dim=None):
    return x.ravel()[indices.ravel()] if dim is None else np.take_along_axis(x, indices, dim)


REPEATING, DISTINCT = constant([[2, 0, 2], [2, 1, 2]], "int64"), constant([[2, 0, 1], [1, 2, 0]], "int64")
AXIS = dict(x=MATRIX, dim=[0, 1, -1])
moves(
    "torch.gather",
    lambda x, dim, index: x[along(index, dim)],
    index=[REPEATING, indices("3 1", below="3")],
    spellings="method out",
    **AXIS,
)
moves(
    "torch.take_along_dim",
    take_along_dim,
    x=[tensor("3 5"), tensor("1 5")],
    indices=indices("3 2", below="5"),
    dim=[1, -1, None],
    always="dim",
    spellings="method out",
)
moves(
    "torch.take",
    lambda x, index: x.ravel()[index],
    x=MATRIX,
    index=[REPEATING, constant([-1, 3], "int64")],
    spellings="method",
)
moves(
    "torch.index_select",
    lambda x, dim, index: x.take(index, dim),
    index=constant([2, 0, 2], "int64"),
    spellings="method out",
    **AXIS,
)
moves(
    "torch.masked_select",
    lambda x, mask: x[np.broadcast_to(mask, x.shape)],
    x=MATRIX,
    mask=[mask("3 4"), PARTS["last"]],
    spellings="method out",
)
moves("torch.scatter", scatter, index=DISTINCT, src=tensor("2 3"), spellings=WRITING, **AXIS)
moves(
    "torch.scatter",
    lambda x, dim, index, value: scatter(x, dim, index, value),
    index=REPEATING,
    value=1.5,
    label="number",
    dtypes="float32",
    spellings=WRITING,
    **AXIS,
)
record(
    "x.scatter_(...); x",
    lambda x, dim, index, src, *, reduce: scatter_reduce(
        x, dim, index, src, {"add": "sum", "multiply": "prod"}[reduce]
    ),
    label="reduce",
    index=REPEATING,
    src=tensor("2 3"),
    reduce=["add", "multiply"],
    dtypes="float32",
    gradient=False,
    views=False,
    writes=True,
    **AXIS,
)
record(
    "torch.scatter_add",
    lambda x, dim, index, src: scatter_reduce(x, dim, index, src, "sum"),
    index=REPEATING,
    src=tensor("2 3"),
    spellings=WRITING,
    **AXIS,
)
record(
    "torch.scatter_reduce",
    scatter_reduce,
    x=MATRIX,
    dim=[0, -1],
    index=REPEATING,
    src=tensor("2 3"),
    reduce=["sum", "prod", "mean", "amax", "amin"],
    spellings=WRITING,
)

SQUARE = tensor("3 3")
ROWS = dict(x=SQUARE, dim=[0, -1], spellings=WRITING)
WITH_OUT = ROWS | dict(spellings=f"{WRITING} out")
TWICE, ONCE = constant([2, 0, 2], "int64"), constant([2, 0, 1], "int64")
record(
    "torch.index_add",
    lambda x, dim, index, source, *, alpha=1: combined(x, rows_of(index, dim, x), alpha * source, "sum"),
    index=TWICE,
    source=SQUARE,
    alpha=-0.5,
    **WITH_OUT,
)
record(
    "torch.index_reduce",
    lambda x, dim, index, source, reduce, *, include_self=True: combined(
        x, rows_of(index, dim, x), source, reduce, include_self
    ),
    index=TWICE,
    source=SQUARE,
    reduce=["prod", "mean", "amax", "amin"],
    **ROWS,
)
moves(
    "torch.index_copy",
    lambda x, dim, index, source: replaced(x, rows_of(index, dim, x), source),
    index=ONCE,
    source=SQUARE,
    **WITH_OUT,
)
moves(
    "torch.index_fill",
    lambda x, dim, index, value: replaced(x, rows_of(index, dim, x), value),
    index=TWICE,
    value=1.5,
    **ROWS,
)
record(
    "torch.index_put",
    lambda x, indices, values, accumulate=False: (
        combined(x, indices, values, "sum") if accumulate else replaced(x, indices, values)
    ),
    x=SQUARE,
    indices=[written("(i, j)", i=ONCE, j=TWICE), written("(i,)", i=ONCE)],
    values=[tensor("3"), tensor("1")],
    spellings=WRITING,
)
record(
    "torch.put",
    lambda x, index, source, accumulate=False: replaced(
        x.ravel(), index, source + accumulate * x.ravel()[index]
    ).reshape(x.shape),
    x=MATRIX,
    index=constant([7, 0, -1], "int64"),
    source=tensor("3"),
    spellings=WRITING,
)
MASKS = dict(x=MATRIX, mask=[mask("3 4"), PARTS["last"]], spellings=WRITING)
moves("torch.masked_fill", lambda x, mask, value: np.where(mask, value, x), value=[1.5, tensor("")], **MASKS)
moves(
    "torch.masked_scatter",
    lambda x, mask, source: replaced(
        x, where := np.broadcast_to(mask, x.shape), source.ravel()[: where.sum()]
    ),
    source=tensor("4 3"),
    **MASKS,
)
moves("torch.fill", lambda x, value: np.full(x.shape, value), x=MATRIX, value=1.5, spellings="inplace")
moves(
    "x.fill_diagonal_(...); x",
    lambda x, fill_value, wrap=False: (np.fill_diagonal(x := x.copy(), fill_value, wrap), x)[1],
    x=[MATRIX, tensor("5 2")],
    fill_value=1.5,
    writes=True,
)
moves(
    "torch.select_scatter",
    lambda x, src, dim, index: replaced(x, rows_of(index, dim, x), src),
    x=SQUARE,
    src=tensor("3"),
    dim=[0, 1],
    index=[1, -1],
    spellings="method",
)
moves(
    "torch.slice_scatter",
    lambda x, src, dim=0, start=None, end=None, step=1: replaced(
        x, rows_of(slice(start, end, step), dim, x), src
    ),
    x=tensor("4 4"),
    src=lambda dim, start, end, step: tensor(
        " ".join([str(len(range(4)[start:end:step])), "4"][:: -1 if dim else 1])
    ),
    dim=1,
    start=1,
    end=3,
    step=2,
    spellings="method",
)
moves(
    "torch.diagonal_scatter",
    lambda x, src, offset=0, dim1=0, dim2=1: replaced(
        x.ravel(), np.arange(x.size).reshape(x.shape).diagonal(offset, dim1, dim2), src
    ).reshape(x.shape),
    x=SQUARE,
    src=lambda offset: tensor(str(3 - abs(offset))),
    offset=[1, -1],
    dim1=1,
    dim2=0,
    refuses=lambda dim1, dim2: dim1 == dim2,
    spellings="method",
)
moves(
    "torch.unravel_index",
    lambda indices, shape: np.unravel_index(indices, shape),
    indices=tensor("2 3", Domain(0, 11), dtype="int64"),
    shape=[(3, 4), (2, 3, 2)],
    dtypes="float32",
)
