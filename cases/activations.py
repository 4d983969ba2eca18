"""Activations."""

import numpy as np
from scipy import special

from tensorparity import EXACT, FLOATS, FLOORED, operation, record, tensor, unary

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


VALUES, CUBE = tensor("3 4"), tensor("2 3 4")


def activation(name, layer, reference, **values):
    record(f"F.{name}", reference, forms=f"torch.nn.{layer}(...)(x)", **dict(x=VALUES) | values)


def in_place_too(function):
    return lambda x, inplace=False: function(x)


def softmaxes(name, layer, function, **options):
    def reference(x, dim=None, _stacklevel=3, dtype=None):
        return function(x, implicit_dim(x) if dim is None else dim)

    values = dict(x=[VALUES, CUBE], dim=[0, -1], dtype="float64", gradient=FLOORED, **options)
    record(f"F.{name}", reference, forms=f"torch.nn.{layer}(<dim>)(x)", **values)
    if name != "softmin":
        record(f"torch.{name}", lambda x, dim, dtype=None: function(x, dim), spellings="method", **values)


activation("relu", "ReLU", in_place_too(relu))
activation("relu6", "ReLU6", in_place_too(lambda x: np.clip(x, 0, 6)))
# PyTorch's slope is a float32 1/6 in every dtype, so it sets no standard for float64.
HARD = dict(reference=in_place_too(hardsigmoid), tolerance=FLOORED)
activation("hardsigmoid", "Hardsigmoid", dtypes=("float32", "float16", "bfloat16"), **HARD)
activation(
    "hardsigmoid",
    "Hardsigmoid",
    dtypes="float64",
    gradient=False,
    label="float64",
    inplace=[],
    views=False,
    **HARD,
)
activation("hardswish", "Hardswish", in_place_too(lambda x: x * hardsigmoid(x)), gradient=FLOORED)
activation("silu", "SiLU", in_place_too(lambda x: x * special.expit(x)), gradient=FLOORED)
activation("mish", "Mish", in_place_too(lambda x: x * np.tanh(softplus(x))), gradient=FLOORED)
activation("selu", "SELU", in_place_too(lambda x: SELU_SCALE * elu(x, SELU_ALPHA)), gradient=FLOORED)
activation("elu", "ELU", lambda x, alpha=1.0, inplace=False: elu(x, alpha), alpha=0.5, gradient=FLOORED)
activation(
    "celu", "CELU", lambda x, alpha=1.0, inplace=False: alpha * elu(x / alpha), alpha=0.5, gradient=FLOORED
)
activation(
    "leaky_relu",
    "LeakyReLU",
    lambda x, negative_slope=0.01, inplace=False: leaky_relu(x, negative_slope),
    negative_slope=0.25,
)
activation(
    "hardtanh",
    "Hardtanh",
    lambda x, min_val=-1.0, max_val=1.0, inplace=False: np.clip(x, min_val, max_val),
    min_val=-0.25,
    max_val=3.0,
)
activation(
    "threshold",
    "Threshold",
    lambda x, threshold, value, inplace=False: np.where(x <= threshold, value, x),
    threshold=[0.5, -0.25],
    value=-3.0,
)
activation("hardshrink", "Hardshrink", lambda x, lambd=0.5: np.where(abs(x) <= lambd, 0, x), lambd=1.5)
activation("softshrink", "Softshrink", lambda x, lambd=0.5: x - np.clip(x, -lambd, lambd), lambd=1.5)
activation("softplus", "Softplus", softplus, beta=2.0, threshold=1.5)
activation("logsigmoid", "LogSigmoid", lambda x: special.log_expit(x))
activation("softsign", "Softsign", lambda x: x / (1 + abs(x)), gradient=FLOORED)
activation("tanhshrink", "Tanhshrink", lambda x: x - np.tanh(x), tolerance=FLOORED)
activation("sigmoid", "Sigmoid", lambda x: special.expit(x), gradient=FLOORED)
activation("tanh", "Tanh", lambda x: np.tanh(x), gradient=FLOORED)
activation("glu", "GLU", glu, x=tensor("2 4"), dim=0, gradient=FLOORED)
record(
    "F.gelu",
    lambda x, *, approximate="none": gelu_by_tanh(x) if approximate == "tanh" else x * special.ndtr(x),
    forms="torch.nn.GELU(<approximate>)(x)",
    x=VALUES,
    approximate="tanh",
    tolerance=FLOORED,
)
record(
    "F.rrelu",
    lambda x, lower=1 / 8, upper=1 / 3, training=False, inplace=False: leaky_relu(x, (lower + upper) / 2),
    forms="torch.nn.RReLU(<lower upper inplace>).eval()(x)",
    x=VALUES,
    lower=0.25,
    upper=[0.5, 0.25],
    refuses=lambda lower, upper, training: training and lower != upper,  # the slope would be random
)
record("F.prelu", prelu, x=[CUBE, tensor("2 3")], weight=[tensor("3"), tensor("1")])
record(
    "torch.nn.PReLU(...).to(x.dtype)(x)",
    lambda x, num_parameters=1, init=0.25: leaky_relu(x, init),
    x=CUBE,
    num_parameters=3,
    init=0.5,
)
softmaxes("softmax", "Softmax", softmax)
softmaxes("softmin", "Softmin", lambda x, dim: softmax(-x, dim))
softmaxes("log_softmax", "LogSoftmax", log_softmax, tolerance=FLOORED)
record("torch.nn.Softmax2d()(x)", lambda x: softmax(x, -3), x=[tensor("2 3 2 2"), CUBE], gradient=FLOORED)
