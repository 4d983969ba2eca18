"""Normalisation, and the distances that are built on a norm."""

from dataclasses import replace

import numpy as np

from tensorparity import FLOATS, NORMALISED, SCALED, Domain, operation, tensor
from tensorparity.case.cancellation import cosine_terms, normalising

SINGLE = ("float32",)
NORM = dict(dtypes=SINGLE, gradient=NORMALISED)


def standardises(*axes, dtypes=SINGLE, **how):
    terms = normalising(*axes, **how)
    return dict(dtypes=dtypes, tolerance=SCALED.with_terms(terms), gradient=NORMALISED.with_terms(terms))


def parameter(shape):
    return tensor(shape, edges=False)


def statistic(domain):
    return tensor("c+1", domain, edges=False, gradient=False)


def by_channel(values, x):
    return np.reshape(values, (-1, *[1] * (x.ndim - 2)))


def standardised(x, axes, eps=1e-5):
    if not x.size:
        return x
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + eps)


def group_norm(x, groups, weight=1, bias=0, eps=1e-5):
    grouped = standardised(x.reshape(len(x), groups, np.prod(x.shape[1:]) // groups), 2, eps)
    return grouped.reshape(x.shape) * by_channel(weight, x) + by_channel(bias, x)


def batch_norm(x, mean, var, weight=1, bias=0):
    scale = by_channel(weight / np.sqrt(var + 1e-5), x)
    return (x - by_channel(mean, x)) * scale + by_channel(bias, x)


def running_statistics(x, mean, var, momentum=0.1):
    return mean + momentum * (x.mean((0, 2)) - mean), var + momentum * (x.var((0, 2), ddof=1) - var)


def rms_norm(x, eps):
    return x / np.sqrt((x**2).mean(-1, keepdims=True) + eps)


def normalize(x, p=2, dim=1, eps=1e-12):
    return x / np.maximum((abs(x) ** p).sum(dim, keepdims=True) ** (1 / p), eps)


def cosine_similarity(x, y, dim=1):
    return (normalize(x, 2, dim, 1e-8) * normalize(y, 2, dim, 1e-8)).sum(dim)


def normalize_terms(p, dim):
    """The gradient is the incoming one less its part along x, over the norm."""

    def terms(values, wrt, incoming):
        length = np.maximum(np.linalg.norm(values["x"], p, dim, keepdims=True), 1e-12)
        unit, g = abs(values["x"]) / length, abs(incoming)
        return (g + (g * unit).sum(dim, keepdims=True) * unit ** (p - 1)) / length

    return dict(gradient=NORMALISED.with_terms(terms))


def cosines(dim):
    return dict(gradient=NORMALISED.with_terms(cosine_terms("x", "y", dim)))


# The normalised shape is an argument, so its size is fixed. 33 is past a vector's width.
operation(
    "F.layer_norm(x, shape)",
    lambda x, shape: standardised(x, tuple(range(-len(shape), 0))),
    x=tensor("b 3"),
    shape=(3,),
    also=[dict(x=tensor("b 2 3"), shape=(2, 3)), dict(x=tensor("2 33"), shape=(33,))],
    invalid=[dict(shape=(2,))],
    **standardises(lambda values: tuple(range(-len(values["shape"]), 0)), dtypes=(*FLOATS, "bfloat16")),
)
operation(
    "F.layer_norm(x, (3,), weight, bias, eps=1e-3)",
    lambda x, weight, bias: standardised(x, -1, 1e-3) * weight + bias,
    x=tensor("b 3"),
    weight=parameter("3"),
    bias=parameter("3"),
    **standardises((-1,), weight="weight", channels=False, eps=1e-3),
)
operation(
    "F.layer_norm(x, (3,), weight, bias)",
    lambda x, weight, bias: standardised(x, -1) * weight + bias,
    name="F.layer_norm-frozen",
    x=tensor("b 3"),
    weight=replace(parameter("3"), gradient=False),
    bias=replace(parameter("3"), gradient=False),
    classes=("ordinary",),
    **standardises((-1,), weight="weight", channels=False),
)
# The default epsilon is the dtype's, so PyTorch in float64 is another function, and cannot settle a gradient.
operation(
    "F.rms_norm(x, (3,))",
    lambda x, dtype: rms_norm(x, np.finfo(dtype).eps),
    x=tensor("b 3"),
    dtypes=SINGLE,
    gradient=False,
)
operation(
    "F.rms_norm(x, (3,), weight, eps=1e-6)",
    lambda x, weight: rms_norm(x, 1e-6) * weight,
    x=tensor("b 3"),
    weight=parameter("3"),
    dtypes=SINGLE,
    gradient=NORMALISED.with_terms(
        normalising((-1,), weight="weight", channels=False, centred=False, eps=1e-6)
    ),
)
operation("F.group_norm(x, 1)", lambda x: group_norm(x, 1), x=tensor("b c+1 3"), **standardises(groups=1))
operation(
    "F.group_norm(x, 2, weight, bias, eps=1e-3)",
    lambda x, weight, bias: group_norm(x, 2, weight, bias, 1e-3),
    x=tensor("b 4 1 w+1"),
    weight=parameter("4"),
    bias=parameter("4"),
    invalid=[dict(x=tensor("1 3 2 2"), weight=parameter("3"), bias=parameter("3"))],
    **standardises(groups=2, weight="weight", eps=1e-3),
)
operation("F.instance_norm(x)", lambda x: standardised(x, 2), x=tensor("b 2 n+1"), **standardises((2,)))

BATCH = dict(x=tensor("b c+1 n+1"), mean=statistic(Domain()), var=statistic(Domain(0.1, 4)))
AFFINE = dict(weight=parameter("c+1"), bias=parameter("c+1"))
operation("F.batch_norm(x, mean, var)", lambda x, mean, var: batch_norm(x, mean, var), **BATCH, **NORM)
operation(
    "F.batch_norm(x, mean, var, weight, bias, training=True)",
    lambda x, weight, bias: standardised(x, (0, 2)) * by_channel(weight, x) + by_channel(bias, x),
    invalid=[dict(x=tensor("1 c+1 1"))],
    writes=True,
    **BATCH,
    **AFFINE,
    **standardises((0, 2), weight="weight"),
)
operation(
    "F.batch_norm(x, mean, var, weight, bias)",
    batch_norm,
    name="F.batch_norm-frozen",
    classes=("ordinary",),
    **BATCH,
    **AFFINE | dict(bias=replace(AFFINE["bias"], gradient=False)),
    **NORM,
)
TRACKED = dict(api="torch.nn.functional.batch_norm", dtypes=SINGLE, gradient=False, writes=True, **BATCH)
operation(
    "F.batch_norm(x, mean, var, training=True); mean, var",
    lambda x, mean, var: running_statistics(x, mean, var) if x.size else (mean, var),
    name="F.batch_norm-statistics",
    **TRACKED,
)
operation(
    "F.batch_norm(x, mean, var, training=True, momentum=0.25); mean, var",
    lambda x, mean, var: running_statistics(x, mean, var, 0.25) if x.size else (mean, var),
    name="F.batch_norm-momentum",
    **TRACKED,
)

ROWS = dict(x=tensor("m n"), y=tensor("m n"), **NORM)
operation("F.normalize(x)", lambda x: normalize(x), x=tensor("m n"), **NORM | normalize_terms(2, 1))
operation(
    "F.normalize(x, p=1, dim=0)",
    lambda x: normalize(x, 1, 0),
    x=tensor("m n"),
    **NORM | normalize_terms(1, 0),
)
operation("F.cosine_similarity(x, y)", lambda x, y: cosine_similarity(x, y), **ROWS | cosines(1))
operation("F.cosine_similarity(x, y, dim=0)", lambda x, y: cosine_similarity(x, y, 0), **ROWS | cosines(0))
operation("F.pairwise_distance(x, y)", lambda x, y: np.linalg.norm(x - y + 1e-6, axis=-1), **ROWS)
