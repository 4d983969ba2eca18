"""Products, norms, factorisations and solvers."""

import numpy as np
from scipy import linalg

from tensorparity import FLOORED, NORMALISED, SCALED, SPREAD, UNIT, record, tensor, written
from tensorparity.case.cancellation import chain_terms

WIDE = ("float32", "float64")
LEFT, RIGHT, VECTOR = tensor("2 3"), tensor("3 4"), tensor("3")
BOTH = "method out"

record(
    "torch.matmul",
    lambda x, y: x @ y,
    x=[LEFT, VECTOR, tensor("2 1 2 3")],
    y=[RIGHT, VECTOR, tensor("3 3 4")],
    spellings=BOTH,
)
record("x @ y", lambda x, y: x @ y, x=[LEFT, tensor("2 2 3")], y=[RIGHT, VECTOR])
record("torch.mm", lambda x, mat2: x @ mat2, x=LEFT, mat2=RIGHT, spellings=BOTH)
record("torch.bmm", lambda x, mat2: x @ mat2, x=tensor("2 2 3"), mat2=tensor("2 3 4"), spellings=BOTH)
record("torch.mv", lambda x, vec: x @ vec, x=LEFT, vec=VECTOR, spellings=BOTH)
record("torch.dot", lambda x, y, /: x @ y, x=VECTOR, y=VECTOR, spellings=BOTH)
record("torch.vdot", lambda x, y: x @ y, x=VECTOR, y=VECTOR, spellings=BOTH)
record(
    "torch.inner", lambda x, y: np.inner(x, y), x=[LEFT, VECTOR], y=[tensor("4 3"), VECTOR], spellings=BOTH
)
record("torch.outer", lambda x, vec2: np.outer(x, vec2), x=VECTOR, vec2=tensor("2"), spellings=BOTH)
record(
    "torch.kron", lambda x, y: np.kron(x, y), x=LEFT, y=[tensor("2 2"), VECTOR], spellings=BOTH, views=False
)
record("torch.trace", lambda x: np.trace(x), x=[tensor("3 3"), LEFT], spellings="method")


def vecdot_terms(values, wrt, incoming):
    """Where y is spread along the summed axis, its slope is a sum of x, which can cancel."""
    is_spread = wrt == "y" and values["y"].ndim == 1 and values["dim"] == 0
    return abs(incoming * values["x"]).sum(0) if is_spread else 0.0


record(
    "torch.linalg.vecdot",
    lambda x, y, /, *, dim=-1: (x * y).sum(dim),
    x=LEFT,
    y=[LEFT, VECTOR],
    dim=0,
    spellings="out",
    gradient=SCALED.with_terms(vecdot_terms),
)
record(
    "torch.linalg.multi_dot",
    lambda tensors: np.linalg.multi_dot(tensors),
    tensors=[written("[a, b, c]", a=LEFT, b=RIGHT, c=tensor("4 2")), written("[a, b]", a=VECTOR, b=RIGHT)],
    spellings="out",
    tolerance=SCALED.with_terms(chain_terms("abc")),
)
SCALES = dict(beta=[0.5, 0], alpha=-2.0, spellings="method inplace out")
BATCHES = dict(batch1=tensor("2 2 3"), batch2=tensor("2 3 4"))
record(
    "torch.addmm",
    lambda x, mat1, mat2, *, beta=1, alpha=1: beta * x + alpha * mat1 @ mat2,
    x=tensor("2 4"),
    mat1=LEFT,
    mat2=RIGHT,
    **SCALES,
)
record(
    "torch.addmm",
    lambda x, mat1, mat2: x + mat1 @ mat2,
    label="row",
    x=tensor("4"),
    mat1=LEFT,
    mat2=RIGHT,
    dtypes="float32",
)
record(
    "torch.addmv",
    lambda x, mat, vec, *, beta=1, alpha=1: beta * x + alpha * mat @ vec,
    x=tensor("2"),
    mat=LEFT,
    vec=VECTOR,
    **SCALES,
)
record(
    "torch.addr",
    lambda x, vec1, vec2, *, beta=1, alpha=1: beta * x + alpha * np.outer(vec1, vec2),
    x=LEFT,
    vec1=tensor("2"),
    vec2=VECTOR,
    **SCALES,
)
record(
    "torch.baddbmm",
    lambda x, batch1, batch2, *, beta=1, alpha=1: beta * x + alpha * batch1 @ batch2,
    x=tensor("2 2 4"),
    **BATCHES,
    **SCALES,
)
record(
    "torch.addbmm",
    lambda x, batch1, batch2, *, beta=1, alpha=1: beta * x + alpha * (batch1 @ batch2).sum(0),
    x=tensor("2 4"),
    **BATCHES,
    **SCALES,
)
record(
    "torch.einsum",
    lambda equation, *operands: np.einsum(equation, *operands),
    equation=["ij,jk->ik", "ij,jk", "...j,jk->k...", "ii,ik->k", "i j , j k ->"],
    operands=written("a, b", a=tensor("3 3"), b=RIGHT),
)
record(
    "torch.tensordot",
    lambda a, b, dims=2: np.tensordot(a, b, dims),
    a=tensor("2 3 3"),
    b=tensor("3 3 2"),
    dims=[1, ([0, 2], [2, 0])],
    spellings="out",
)
CROSSED = dict(x=tensor("3 3"), y=tensor("3 3"))
record(
    "torch.cross", lambda x, y, dim=None: np.cross(x, y, axis=dim or 0), dim=[1, 0], spellings=BOTH, **CROSSED
)
record(
    "torch.linalg.cross", lambda x, y, *, dim=-1: np.cross(x, y, axis=dim), dim=0, spellings="out", **CROSSED
)


def vector_norm(x, /, ord=2, dim=None, keepdim=False, *, dtype=None):
    if np.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), dim, keepdims=keepdim)
    return np.sum(abs(x) ** ord, dim, keepdims=keepdim) ** (1 / ord)


def distances(x1, x2, p):
    return vector_norm(x1[..., None, :] - x2[..., None, :, :], p, -1)


def renorm(x, p, dim, maxnorm):
    norms = vector_norm(x, p, tuple(axis for axis in range(x.ndim) if axis != dim % x.ndim), True)
    return x * np.where(norms > maxnorm, maxnorm / (norms + 1e-7), 1)


CUBE, ORDERS = tensor("2 3 4"), [1, 3, np.inf]
record(
    "torch.linalg.vector_norm",
    vector_norm,
    x=CUBE,
    ord=ORDERS,
    dim=[1, (0, 2)],
    dtype="float64",
    spellings="out",
)
record(
    "torch.norm",
    lambda x, p="fro", dim=None, keepdim=False, *, dtype=None: vector_norm(
        x, 2 if p == "fro" else p, dim, keepdim
    ),
    x=CUBE,
    p=ORDERS,
    dim=[1, (0, 2)],
    dtype="float64",
    spellings="method out",
)
record(
    "torch.linalg.norm",
    lambda x, ord=None, dim=None, keepdim=False, *, dtype=None: np.linalg.norm(x, ord, dim, keepdim),
    x=RIGHT,
    ord=[1, np.inf],
    dim=[1, (1, 0)],
    dtype="float64",
    spellings="out",
)
record(
    "torch.linalg.matrix_norm",
    lambda x, ord="fro", dim=(-2, -1), keepdim=False, *, dtype=None: np.linalg.norm(x, ord, dim, keepdim),
    x=CUBE,
    ord=[1, -np.inf, "nuc", 2],
    dim=(2, 0),
    dtype="float64",
    spellings="out",
    gradient=NORMALISED,
)
record(
    "torch.dist",
    lambda x, y, p=2: vector_norm(x - y, p),
    x=LEFT,
    y=[LEFT, VECTOR],
    p=[1, np.inf],
    spellings="method",
)
record(
    "torch.cdist",
    lambda a, b, /, p=2.0, compute_mode="use_mm_for_euclid_dist_if_necessary": distances(a, b, p),
    a=[LEFT, tensor("2 2 3")],
    b=tensor("4 3"),
    p=[1.0, np.inf],
    compute_mode="donot_use_mm_for_euclid_dist",
    dtypes=WIDE,
    tolerance=SPREAD,
)
record(
    "F.pdist",
    lambda x, p=2: distances(x, x, p)[np.triu_indices(len(x), 1)],
    x=tensor("4 3"),
    p=[1, 3.0],
    dtypes=WIDE,
    tolerance=SPREAD,
)
record(
    "torch.renorm",
    renorm,
    x=RIGHT,
    p=[2, 1, np.inf],
    dim=[0, -1],
    maxnorm=[4.0, 0.5],
    spellings="method inplace out",
    gradient=FLOORED,
)
record("torch.linalg.vander", lambda x, /, *, N=None: np.vander(x, N, True), x=VECTOR, N=4, dtypes=WIDE)


def dominant(x):
    """Well conditioned, with distinct eigenvalues and singular values."""
    return x / 2 + np.eye(*x.shape[-2:]) * (2 + 2 * np.arange(x.shape[-1]))


def symmetric(x):
    return dominant((x + x.swapaxes(-1, -2)) / 2)


def norm_over_gap(values, wrt, incoming):
    """A solver rounds against the whole matrix, and that turns a vector towards its nearest neighbour."""
    eigenvalues = np.linalg.eigvalsh(values["x"])
    return 0.0 if wrt else abs(eigenvalues).max() / np.diff(eigenvalues).min()


def halved(x):
    """PyTorch's gradient for a symmetric argument is that through its symmetric part."""
    return (x + x.swapaxes(-1, -2)) / 2


def triangle(x, upper, unit=False):
    part = np.triu(x, unit) if upper else np.tril(x, -unit)
    return part + unit * np.eye(x.shape[-1])


def cholesky(x, upper=False):
    lower = np.linalg.cholesky(halved(x))
    return lower.swapaxes(-1, -2) if upper else lower


def from_factor(x, upper):
    lower = triangle(x, upper).swapaxes(-1, -1 - upper)
    return lower @ lower.swapaxes(-1, -2)


def solved(A, B, left=True):
    return np.linalg.solve(A, B) if left else B @ np.linalg.inv(A)


def unsigned_svd(A, full_matrices):
    left, values, right = np.linalg.svd(A, full_matrices)
    return abs(left), values, abs(right)


def unsigned(parts):
    """Singular vectors and eigenvectors are defined up to a sign."""
    return [part.abs() for part in parts]


def packed_lu(A):
    factors, pivots = linalg.lu_factor(A)
    return factors, pivots + 1


def unpacked(LU):
    return triangle(LU, False, True), triangle(LU, True)


SQUARE, SQUARES = (tensor(shape, UNIT, then=dominant) for shape in ("3 3", "2 3 3"))
SYMMETRIC = [tensor(shape, UNIT, then=symmetric) for shape in ("3 3", "2 3 3")]
TALL, SHUFFLED = (
    tensor("3 2", UNIT, then=dominant),
    tensor("3 3", UNIT, then=lambda x: dominant(x)[[2, 0, 1]]),
)
SIDES = tensor("3 3")


def factor(upper):
    return tensor("3 3", UNIT, then=lambda x: triangle(dominant(x), upper), gradient=False)


def solver(template, reference, **values):
    record(template, reference, dtypes=WIDE, tolerance=NORMALISED, **values)


solver("torch.linalg.det", lambda A: np.linalg.det(A), A=[SQUARE, SQUARES], spellings="out")
solver("torch.det", lambda x: np.linalg.det(x), x=[SQUARE, SQUARES], spellings="method")
solver("torch.logdet", lambda x: np.linalg.slogdet(x)[1], x=[SQUARE, SQUARES], spellings="method")
solver("torch.linalg.slogdet", lambda A: tuple(np.linalg.slogdet(A)), A=[SQUARE, SQUARES])
solver("torch.linalg.inv", lambda A: np.linalg.inv(A), A=[SQUARE, SQUARES], spellings="out")
solver("torch.inverse", lambda x: np.linalg.inv(x), x=[SQUARE, SQUARES], spellings="method out")
solver(
    "torch.linalg.tensorinv",
    lambda x, ind=2: np.linalg.tensorinv(x, ind),
    x=lambda ind: (
        tensor("4 4", UNIT, then=dominant)
        if ind == 1
        else tensor("2 2 4", UNIT, then=lambda x: dominant(x.reshape(4, 4)).reshape(x.shape))
    ),
    ind=1,
    spellings="out",
)
solver(
    "torch.linalg.solve",
    lambda A, B, *, left=True: solved(A, B, left),
    A=SQUARE,
    B=[SIDES, tensor("2 3 3")],
    spellings="out",
)
solver(
    "torch.linalg.solve_triangular",
    lambda A, /, B, *, upper, left=True, unitriangular=False: solved(
        triangle(A, upper, unitriangular), B, left
    ),
    A=SQUARE,
    B=SIDES,
    upper=[True, False],
    spellings="out",
)
solver(
    "torch.triangular_solve(...)[0]",
    lambda b, /, A, upper=True, transpose=False, unitriangular=False: solved(
        triangle(A, upper, unitriangular).swapaxes(-1, -1 - transpose), b
    ),
    b=SIDES,
    A=SQUARE,
)
solver(
    "torch.linalg.matrix_power",
    lambda x, n: np.linalg.matrix_power(x, n),
    x=[SQUARE, SQUARES],
    n=[2, -1, 3],
    spellings="out",
)
solver(
    "torch.matrix_exp",
    lambda x: linalg.expm(x),
    x=[tensor("3 3", UNIT), tensor("2 3 3", UNIT)],
    spellings="method",
)
solver(
    "torch.linalg.pinv",
    lambda x, *, atol=None, rtol=None, hermitian=False: linalg.pinv(x, atol=atol or 0, rtol=rtol or 0),
    x=[lambda hermitian: SYMMETRIC[0] if hermitian else TALL, SYMMETRIC[1]],
    atol=0.01,
    rtol=0.01,
    spellings="out",
)
solver(
    "torch.pinverse",
    lambda x, rcond=1e-15: np.linalg.pinv(x, rcond),
    x=[TALL, SQUARES],
    rcond=0.01,
    spellings="method",
)
solver(
    "torch.linalg.lstsq(...)[0]",
    lambda x, b, rcond=None, *, driver=None: np.linalg.pinv(x) @ b,
    x=TALL,
    b=SIDES,
    rcond=0.01,
    driver="gels",
)
solver(
    "torch.linalg.matrix_rank",
    lambda x, *, atol=None, rtol=None, hermitian=False: np.sum(
        (values := np.linalg.svd(x, compute_uv=False)) > max(atol or 1e-6, (rtol or 0) * values.max())
    ),
    x=SYMMETRIC[0],
    atol=3.0,
    rtol=0.85,
)
solver(
    "torch.linalg.cond", lambda x, p=None: np.linalg.cond(x, p), x=SQUARE, p=["fro", 1, -2], spellings="out"
)
solver("torch.linalg.cholesky", lambda x, *, upper=False: cholesky(x, upper), x=SYMMETRIC, spellings="out")
solver("torch.cholesky", cholesky, x=SYMMETRIC, spellings="method out")
solver(
    "torch.linalg.cholesky_ex(...)[0]",
    lambda x, *, upper=False, check_errors=False: cholesky(x, upper),
    x=SYMMETRIC,
)
solver(
    "torch.cholesky_inverse",
    lambda x, upper=False: np.linalg.inv(from_factor(x, upper)),
    x=factor,
    spellings="method out",
)
solver(
    "torch.cholesky_solve",
    lambda x, input2, upper=False: solved(from_factor(input2, upper), x),
    x=SIDES,
    input2=factor,
    spellings="method out",
)
solver(
    "torch.linalg.eigvalsh",
    lambda x, UPLO="L": np.linalg.eigvalsh(halved(x)),
    x=SYMMETRIC,
    UPLO="U",
    spellings="out",
)
record(
    "unsigned(torch.linalg.eigh(...))",
    lambda x, UPLO="L": [abs(part) for part in np.linalg.eigh(halved(x))],
    x=SYMMETRIC,
    UPLO="U",
    dtypes=WIDE,
    tolerance=NORMALISED.with_terms(norm_over_gap),
)
solver("torch.linalg.eigvals(...).real.sum(-1)", lambda x: np.trace(x, 0, -2, -1), x=[SQUARE, SQUARES])
solver(
    "torch.linalg.svdvals",
    lambda A: np.linalg.svd(A, compute_uv=False),
    A=[TALL, SQUARES, tensor("2 1 2 2")],
    spellings="out",
)
solver(
    "unsigned(torch.linalg.svd(...))",
    lambda A, full_matrices=True: unsigned_svd(A, full_matrices),
    A=lambda full_matrices: SQUARE if full_matrices else TALL,
)
solver(
    "unsigned(torch.svd(...))",
    lambda x, some=True: (*(parts := unsigned_svd(x, not some))[:2], parts[2].T),
    x=lambda some: TALL if some else SQUARE,
)
solver(
    "torch.linalg.qr",
    lambda A, mode="reduced": tuple(np.linalg.qr(A, mode)),
    A=lambda mode: TALL if mode == "reduced" else SQUARE,
    mode="complete",
)
solver(
    "torch.qr",
    lambda x, some=True: tuple(np.linalg.qr(x)),
    x=lambda some: TALL if some else SQUARE,
    spellings="method",
)
solver("torch.linalg.lu", lambda A: linalg.lu(A), A=[SHUFFLED, TALL])
solver("torch.linalg.lu_factor", lambda A: packed_lu(A), A=SHUFFLED, result=(None, "int32"))
solver("torch.lu", lambda A: packed_lu(A), A=SHUFFLED, result=(None, "int32"))
PIVOTS = dict(LU=SQUARE, pivots=tensor("3", dtype="int32", then=lambda _: np.array([3, 3, 3])))
solver(
    "torch.linalg.lu_solve",
    lambda LU, pivots, B, *, left=True, adjoint=False: solved(
        np.matmul(*unpacked(LU))[[1, 2, 0]].swapaxes(-1, -1 - adjoint), B, left
    ),
    B=SIDES,
    **PIVOTS,
)
solver(
    "torch.lu_solve",
    lambda b, LU, pivots, /: solved(np.matmul(*unpacked(LU))[[1, 2, 0]], b),
    b=SIDES,
    **PIVOTS,
)
solver("torch.lu_unpack", lambda LU, pivots, /: (np.eye(3)[[1, 2, 0]], *unpacked(LU)), **PIVOTS)


def householder_product(x, tau):
    Q = np.eye(len(x))
    for normal, factor in zip((np.tril(x, -1) + np.eye(*x.shape)).T, tau, strict=False):
        Q = Q - factor * np.outer(Q @ normal, normal)
    return Q[:, : x.shape[1]]


solver(
    "torch.linalg.householder_product",
    householder_product,
    x=TALL,
    tau=[tensor("2", UNIT), tensor("1", UNIT)],
)
solver(
    "torch.linalg.lstsq(...)[2]",
    lambda x, b, *, driver: np.asarray(np.linalg.matrix_rank(x)),
    x=TALL,
    b=SIDES,
    driver=["gelsy", "gelsd", "gelss"],
    label="rank",
)
