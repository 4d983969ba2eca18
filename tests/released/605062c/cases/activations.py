"""Activations."""

import numpy as np
from scipy import special

from tensorparity import EXACT, FLOATS, FLOORED, operation, tensor, unary

SINGLE = ("float32",)
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def relu(x):
    return np.maximum(x, 0)


def leaky_relu(x, slope):
    return np.where(x > 0, x, x * slope)


def elu(x, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))


def softplus(x, beta=1.0, threshold=20.0):
    return np.where(x * beta > threshold, x, -special.log_expit(-x * beta) / beta)


def hardsigmoid(x):
    return np.clip(x + 3, 0, 6) / 6


def gelu_by_tanh(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def softmax(x, dim):
    return special.softmax(x, dim) if x.size else x


def log_softmax(x, dim):
    shifted = x - x.max(dim, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(dim, keepdims=True))


def implicit_dim(x):
    return 0 if x.ndim in (1, 3) else 1


def glu(x, dim=-1):
    value, gate = np.split(x, 2, dim)
    return value * special.expit(gate)


def prelu(x, weight):
    return leaky_relu(x, weight.reshape(-1, *[1] * (x.ndim - 2)))


# Piecewise linear
unary("torch.relu(x)", relu, dtypes=("float32", "int64"), tolerance=EXACT)
unary("F.relu(x)", relu, dtypes=("float32", "float16", "int64"), tolerance=EXACT)
unary(
    "F.relu(x, inplace=True); x",
    relu,
    api="torch.nn.functional.relu",
    name="F.relu-inplace",
    dtypes=SINGLE,
    classes=("ordinary", "ties"),
    tolerance=EXACT,
    writes=True,
)
unary("F.relu6(x)", lambda x: np.clip(x, 0, 6), dtypes=SINGLE, tolerance=EXACT)
unary("F.hardtanh(x)", lambda x: np.clip(x, -1, 1), dtypes=SINGLE, tolerance=EXACT)
unary(
    "F.hardtanh(x, min_val=-0.5, max_val=3.0)", lambda x: np.clip(x, -0.5, 3), dtypes=SINGLE, tolerance=EXACT
)
unary("F.leaky_relu(x)", lambda x: leaky_relu(x, 0.01), dtypes=("float32", "float64"))
unary("F.leaky_relu(x, negative_slope=0.2)", lambda x: leaky_relu(x, 0.2), dtypes=SINGLE)
unary("F.threshold(x, 0.5, -3.0)", lambda x: np.where(x <= 0.5, -3, x), dtypes=SINGLE, tolerance=EXACT)
unary("F.hardshrink(x)", lambda x: np.where(abs(x) <= 0.5, 0, x), dtypes=SINGLE, tolerance=EXACT)
unary("F.softshrink(x)", lambda x: x - np.clip(x, -0.5, 0.5), dtypes=SINGLE)
unary("F.hardsigmoid(x)", hardsigmoid, dtypes=SINGLE)
operation(
    "F.prelu(x, weight)",
    prelu,
    x=tensor("b c n"),
    weight=tensor("c"),
    also=[dict(weight=tensor("1"))],
    invalid=[dict(x=tensor("2 3 2"), weight=tensor("2"))],
    dtypes=SINGLE,
)

# Smooth. Those that are FLOORED cancel: 1 + erf, or in a gradient 1 - sigmoid and alpha + elu.
unary("F.gelu(x)", lambda x: x * special.ndtr(x), dtypes=(*FLOATS, "bfloat16"), tolerance=FLOORED)
unary("F.gelu(x, approximate='tanh')", gelu_by_tanh, dtypes=SINGLE, tolerance=FLOORED)
unary("F.silu(x)", lambda x: x * special.expit(x), dtypes=(*FLOATS, "bfloat16"), gradient=FLOORED)
unary("F.mish(x)", lambda x: x * np.tanh(softplus(x)), dtypes=SINGLE, gradient=FLOORED)
unary("F.hardswish(x)", lambda x: x * hardsigmoid(x), dtypes=SINGLE)
unary("F.elu(x)", lambda x: elu(x), dtypes=SINGLE, gradient=FLOORED)
unary("F.elu(x, alpha=0.5)", lambda x: elu(x, 0.5), dtypes=SINGLE, gradient=FLOORED)
unary("F.selu(x)", lambda x: SELU_SCALE * elu(x, SELU_ALPHA), dtypes=SINGLE, gradient=FLOORED)
unary("F.celu(x, alpha=1.5)", lambda x: 1.5 * elu(x / 1.5), dtypes=SINGLE, gradient=FLOORED)
unary("F.softplus(x)", lambda x: softplus(x), dtypes=SINGLE)
unary("F.softplus(x, beta=2.0, threshold=5.0)", lambda x: softplus(x, 2, 5), dtypes=SINGLE)
unary("F.logsigmoid(x)", special.log_expit, dtypes=SINGLE)
unary("F.softsign(x)", lambda x: x / (1 + abs(x)), dtypes=SINGLE, gradient=FLOORED)
unary("F.tanhshrink(x)", lambda x: x - np.tanh(x), dtypes=SINGLE, tolerance=FLOORED)
unary("F.sigmoid(x)", special.expit, dtypes=SINGLE, gradient=FLOORED)
unary("F.tanh(x)", np.tanh, dtypes=SINGLE, gradient=FLOORED)
GATED = dict(dtypes=SINGLE, gradient=FLOORED)
operation("F.glu(x)", lambda x: glu(x), x=tensor("m 2*n"), invalid=[dict(x=tensor("2 3"))], **GATED)
operation("F.glu(x, dim=dim)", glu, x=tensor("2*m n"), dim=0, **GATED)

# Along an axis
ROWS = dict(x=tensor("m n"), dim=1, invalid=[dict(dim=2)], gradient=FLOORED)
OTHER_AXES = [dict(dim=0), dict(x=tensor("n"), dim=-1), dict(x=tensor("a n b"), dim=-2)]
NO_AXIS = dict(x=tensor("m n"), also=[dict(x=tensor("a b n"))], dtypes=SINGLE, gradient=FLOORED)

operation("torch.softmax(x, dim)", softmax, method=True, dtypes=SINGLE, **ROWS)
operation("F.softmax(x, dim=dim)", softmax, also=OTHER_AXES, dtypes=(*FLOATS, "bfloat16"), **ROWS)
operation("F.softmax(x)", lambda x: softmax(x, implicit_dim(x)), **NO_AXIS)
operation("F.softmin(x, dim=dim)", lambda x, dim: softmax(-x, dim), dtypes=SINGLE, **ROWS)
# The logarithm of a sum near 1 cancels.
operation("torch.log_softmax(x, dim)", log_softmax, method=True, dtypes=SINGLE, tolerance=FLOORED, **ROWS)
operation("F.log_softmax(x, dim=dim)", log_softmax, also=OTHER_AXES[:1], tolerance=FLOORED, **ROWS)
operation("F.log_softmax(x)", lambda x: log_softmax(x, implicit_dim(x)), tolerance=FLOORED, **NO_AXIS)
