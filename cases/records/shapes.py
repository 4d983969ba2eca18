"""What only moves elements: views, joins, splits and rearrangements."""

import itertools
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from tensorparity import EXACT, constant, record, tensor, written

X, MATRIX, ROW, THIN = tensor("2 3 4"), tensor("3 4"), tensor("5"), tensor("2 1 3 1")
moves = partial(record, tolerance=EXACT)
function = partial(moves, spellings="method")


def view(name, reference, spellings="method", **values):
    """A function that gives a view has a twin that gives a copy."""
    moves(f"torch.{name}", reference, spellings=spellings, **values)
    moves(f"torch.{name}_copy", reference, views=False, **values)


def expanded(x, *size):
    old = (-1,) * (len(size) - x.ndim) + x.shape
    return np.broadcast_to(x, [was if new == -1 else new for new, was in zip(size, old, strict=True)])


def flatten(x, start_dim=0, end_dim=-1):
    return x.reshape(*x.shape[:start_dim], -1, *x.shape[end_dim % x.ndim + 1 :])


def squeeze(x, dim=None):
    axes = range(x.ndim) if dim is None else np.atleast_1d(dim)
    return x.squeeze(tuple(axis for axis in axes if x.shape[axis] == 1))


def unflatten(x, dim, sizes):
    return x.reshape(*x.shape[:dim], *sizes, *x.shape[dim % x.ndim + 1 :])


def split(x, split_size_or_sections, dim=0):
    sizes = split_size_or_sections
    return np.split(
        x, range(sizes, x.shape[dim], sizes) if isinstance(sizes, int) else np.cumsum(sizes)[:-1], dim
    )


def windows(x, dimension, size, step):
    every = sliding_window_view(x, size, dimension)
    return every.take(range(0, every.shape[dimension % x.ndim], step), dimension % x.ndim)


def as_strided(x, size, stride, storage_offset=None):
    return x.ravel()[np.tensordot(stride, np.indices(size), 1) + (storage_offset or 0)]


def diag_embed(x, offset=0, dim1=-2, dim2=-1):
    return np.moveaxis(np.apply_along_axis(np.diag, -1, x, offset), (-2, -1), (dim1, dim2))


function("torch.reshape", lambda x, shape: x.reshape(shape), x=X, shape=[(4, 6), (-1, 2)])
moves("x.view(...)", lambda x, *shape: x.reshape(shape), x=X, shape=[(4, 6), (-1, 2)], views=False)
moves("torch.view_copy", lambda x, size: x.reshape(size), x=X, size=[(4, 6), (-1, 2)])
moves("x.reshape_as(...)", lambda x, y: x.reshape(y.shape), x=X, y=tensor("4 6", gradient=False))
moves("x.expand(...)", expanded, x=tensor("3 1"), size=[(3, 4), (2, -1, 4)])
moves("torch.expand_copy", lambda x, size: expanded(x, *size), x=tensor("3 1"), size=[(3, 4), (2, -1, 4)])
function("torch.broadcast_to", lambda x, size: expanded(x, *size), x=tensor("3 1"), size=[(3, 4), (2, 3, 4)])
function("torch.flatten", flatten, x=X, start_dim=1, end_dim=-2)
moves(
    "torch.nn.Flatten(...)(x)",
    lambda x, start_dim=1, end_dim=-1: flatten(x, start_dim, end_dim),
    x=X,
    start_dim=0,
    end_dim=1,
)
function("torch.unflatten", unflatten, x=X, dim=[2, -1], sizes=[(2, 2), (-1, 1)])
moves(
    "torch.nn.Unflatten(...)(x)",
    lambda x, dim, unflattened_size: unflatten(x, dim, unflattened_size),
    x=X,
    dim=[2, -1],
    unflattened_size=[(2, 2), (-1, 1)],
)
function("torch.ravel", lambda x: x.ravel(), x=X)
function("torch.clone", lambda x: x, x=X)
moves("x.contiguous()", lambda x: x, x=X)
moves("torch.squeeze", squeeze, x=THIN, dim=[1, 2, (1, -1), ()], spellings="method inplace")
moves("torch.squeeze_copy", squeeze, x=THIN, dim=[1, 2, (1, -1)], views=False)
view("unsqueeze", lambda x, dim: np.expand_dims(x, dim), "method inplace", x=MATRIX, dim=[1, -1])
view("transpose", lambda x, dim0, dim1: x.swapaxes(dim0, dim1), x=X, dim0=[0, -1], dim1=[1, 2])
view("permute", lambda x, dims: x.transpose(dims), x=X, dims=[(2, 0, 1), (-1, 1, 0)])
view("t", lambda x: x.T, x=[MATRIX, ROW])
view(
    "narrow",
    lambda x, dim, start, length: x.take(range(start, start + length), dim),
    x=X,
    dim=[1, -1],
    start=[1, -2],
    length=[2, 1],
)
view("unbind", lambda x, dim=0: list(np.moveaxis(x, dim, 0)), x=X, dim=[1, -1])
view(
    "diagonal",
    lambda x, offset=0, dim1=0, dim2=1: x.diagonal(offset, dim1, dim2),
    x=X,
    offset=[1, -1],
    dim1=2,
    dim2=-1,
    refuses=lambda dim1, dim2: dim1 == dim2 % 3,
)
view(
    "split_with_sizes",
    lambda x, split_sizes, dim=0: split(x, split_sizes, dim),
    x=tensor("4 4"),
    split_sizes=[[1, 3], [2, 1, 1]],
    dim=-1,
)
STRIDES = dict(x=MATRIX, size=[(2, 2), (3, 2)], stride=[(4, 1), (1, 2)], storage_offset=1, views=False)
function("torch.as_strided", as_strided, **STRIDES)
moves("torch.as_strided_copy", as_strided, **STRIDES)
WINDOWS = dict(x=[tensor("4 5"), ROW], dimension=[0, -1], size=[3, 2], step=[1, 2])
moves("x.unfold(...)", windows, **WINDOWS)
moves("torch.unfold_copy", windows, views=False, **WINDOWS)
moves("x.H", lambda x: x.T, x=MATRIX)
moves("x.mH", lambda x: x.swapaxes(-1, -2), x=X)
moves("x.mT", lambda x: x.swapaxes(-1, -2), x=X)
moves("x.T", lambda x: x.T, x=MATRIX)
function("torch.resolve_conj", lambda x: x, x=MATRIX)
function("torch.resolve_neg", lambda x: x, x=MATRIX)
function("torch.swapaxes", lambda x, axis0, axis1: x.swapaxes(axis0, axis1), x=X, axis0=[0, -1], axis1=1)
function(
    "torch.movedim",
    lambda x, source, destination: np.moveaxis(x, source, destination),
    x=X,
    source=[0, -1, (0, 1)],
    destination=lambda source: (2, 0) if source == (0, 1) else 1,
)
function("torch.select", lambda x, dim, index: x.take(index, dim), x=X, dim=[1, -1], index=[2, -1])
moves(
    "torch.linalg.diagonal",
    lambda A, *, offset=0, dim1=-2, dim2=-1: A.diagonal(offset, dim1, dim2),
    A=X,
    offset=1,
    dim1=0,
    dim2=0,
    refuses=lambda dim1, dim2: dim1 == dim2,
)

moves(
    "torch.split",
    lambda whole, /, split_size_or_sections, dim=0: split(whole, split_size_or_sections, dim),
    whole=tensor("4 4"),
    split_size_or_sections=[2, 3, 5, [1, 3]],
    dim=[1, -1],
)
moves(
    "x.split(...)",
    lambda x, split_size, dim=0: split(x, split_size, dim),
    x=tensor("4 4"),
    split_size=[2, 3, [1, 3]],
    dim=1,
    views=False,
    dtypes="float32",
)
function(
    "torch.chunk",
    lambda x, chunks, dim=0: split(x, -(-x.shape[dim] // chunks), dim),
    x=tensor("4 5"),
    chunks=[2, 3],
    dim=-1,
)
function(
    "torch.tensor_split",
    lambda x, parts, /, dim=0: np.array_split(x, parts, dim),
    x=tensor("4 5"),
    parts=[2, 3, [1, 3]],
    dim=-1,
)
for name in "hsplit vsplit dsplit".split():
    function(
        f"torch.{name}",
        (lambda cut: lambda x, parts, /: cut(x, parts))(getattr(np, name)),
        x=tensor("2 4 2"),
        parts=[2, [1]],
    )

TWO, THREE = written("[a, b]", a=MATRIX, b=MATRIX), written("(a, b, a)", a=MATRIX, b=MATRIX)
VECTORS = written("[a, b]", a=tensor("3"), b=tensor("3"))
for name in "torch.cat", "torch.concat":
    moves(
        name,
        lambda tensors, dim=0: np.concatenate(tensors, dim),
        tensors=[TWO, THREE],
        dim=[1, -1],
        spellings="out",
    )
moves(
    "torch.stack",
    lambda tensors, dim=0: np.stack(tensors, dim),
    tensors=[TWO, THREE],
    dim=[1, -1],
    spellings="out",
)
for name in "hstack vstack dstack column_stack".split():
    joined = (lambda join: lambda tensors: join(tensors))(getattr(np, name))
    moves(f"torch.{name}", joined, tensors=[TWO, VECTORS], spellings="out")
SEVERAL = written("a, b", a=tensor("3"), b=tensor("2"))
for name in "atleast_1d atleast_2d atleast_3d".split():
    raised = (lambda raise_rank: lambda *tensors: raise_rank(*tensors))(getattr(np, name))
    moves(f"torch.{name}", raised, tensors=[written("a", a=MATRIX), SEVERAL])
moves(
    "torch.block_diag",
    lambda *tensors: linalg.block_diag(*tensors),
    tensors=[written("a, b", a=MATRIX, b=tensor("2 2")), SEVERAL],
)
moves("torch.cartesian_prod", lambda *tensors: np.array(list(itertools.product(*tensors))), tensors=SEVERAL)
moves(
    "torch.meshgrid",
    lambda *tensors, indexing=None: np.meshgrid(*tensors, indexing=indexing or "ij"),
    tensors=SEVERAL,
    indexing=["ij", "xy"],
)
moves(
    "torch.broadcast_tensors",
    lambda *tensors: np.broadcast_arrays(*tensors),
    tensors=written("a, b", a=tensor("3 1"), b=tensor("2")),
)
moves(
    "tuple(torch.broadcast_shapes(...))",
    lambda *shapes: np.broadcast_shapes(*shapes),
    shapes=[((3, 1), (2,)), ((1,), (2, 1, 1), (3, 4))],
    dtypes="float32",
)
moves(
    "torch.combinations",
    lambda x, r=2, with_replacement=False: np.array(
        list((itertools.combinations_with_replacement if with_replacement else itertools.combinations)(x, r))
    ),
    x=tensor("4"),
    r=3,
)

function("torch.flip", lambda x, dims: np.flip(x, dims), x=X, dims=[(0,), [1, -1]])
function("torch.fliplr", lambda x: np.fliplr(x), x=[MATRIX, X])
function("torch.flipud", lambda x: np.flipud(x), x=[MATRIX, ROW])
function(
    "torch.roll",
    lambda x, shifts, dims=(): np.roll(x, shifts, None if dims == () else dims),
    x=X,
    shifts=[1, -5, (1, 2)],
    dims=[1, -1, (0, 2)],
    refuses=lambda shifts, dims: np.size(shifts) != max(np.size(dims), 1),
)
function("torch.rot90", lambda x, k=1, dims=(0, 1): np.rot90(x, k, dims), x=X, k=[2, -1], dims=(2, 1))
moves("x.repeat(...)", lambda x, *repeats: np.tile(x, repeats), x=MATRIX, repeats=[(2, 1), (2, 1, 2)])
function("torch.tile", lambda x, dims: np.tile(x, dims), x=MATRIX, dims=[(2, 1), (2,), (2, 1, 2)])
function(
    "torch.repeat_interleave",
    lambda x, repeats, dim=None, *, output_size=None: np.repeat(x, repeats, dim),
    x=tensor("3 3"),
    repeats=[2, constant([2, 0, 4], "int64")],
    dim=[0, -1],
    output_size=lambda dim: 18 if dim is None else 6,
    refuses=lambda repeats, dim: dim is None and repeats != 2,
)
TRIANGLES = dict(x=[MATRIX, X], diagonal=[1, -1], spellings="method inplace out")
moves("torch.tril", lambda x, diagonal=0: np.tril(x, diagonal), **TRIANGLES)
moves("torch.triu", lambda x, diagonal=0: np.triu(x, diagonal), **TRIANGLES)
moves(
    "torch.diag",
    lambda x, diagonal=0: np.diag(x, diagonal),
    x=[ROW, MATRIX],
    diagonal=[1, -1],
    spellings="method out",
)
function("torch.diagflat", lambda x, offset=0: np.diagflat(x, offset), x=[ROW, tensor("2 2")], offset=[1, -1])
function(
    "torch.diag_embed",
    diag_embed,
    x=tensor("2 3"),
    offset=[1, -1],
    dim1=0,
    dim2=0,
    refuses=lambda dim1, dim2: dim1 == dim2,
)
