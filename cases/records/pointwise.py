"""Functions of each element, or of each pair of elements."""

import numpy as np
from scipy import special

from tensorparity import EXACT, FLOORED, POSITIVE, UNIT, Domain, constant, mask, record, tensor

X, ROW, INTEGERS = tensor("2 3"), tensor("3"), tensor("2 3", dtype="int64")
WIDE = ("float32", "float64")
EVERY, KEEPS = "method inplace out", "method out"
ABOVE_ONE, PROPER = Domain(1.1, 8), Domain(0.05, 0.95)
ODD_VALUES = constant([[1.5, np.nan, -np.inf], [np.inf, 0.0, -2.0]])


def each(name, function, domain=None, spellings=EVERY, **options):
    x = options.pop("x", tensor("2 3", domain) if domain else X)
    spellings = "out" if "." in name and spellings == EVERY else spellings
    record(f"torch.{name}", lambda x: function(x), x=x, spellings=spellings, **options)


def paired(name, function, spellings=EVERY, x=X, y=None, **options):
    record(f"torch.{name}", lambda x, y: function(x, y), x=x, y=y or [X, ROW], spellings=spellings, **options)


def log_ndtr_terms(values, wrt, incoming):
    """The slope is exp(-x^2 / 2 - result) / sqrt(2 pi), and far below 0 the two terms nearly cancel."""
    half_square, result = values["x"] ** 2 / 2, special.log_ndtr(values["x"])
    return abs(incoming) * np.exp(-half_square - result) / np.sqrt(2 * np.pi) * (half_square - result)


for name, function in dict(abs=abs, neg=np.negative, sign=np.sign, sgn=np.sign, floor=np.floor).items():
    each(name, function, tolerance=EXACT)
each("ceil", np.ceil, tolerance=EXACT)
each("trunc", np.trunc, tolerance=EXACT)
each("frac", lambda x: x - np.trunc(x))
each("positive", np.positive, spellings="method", tolerance=EXACT)
for name in "exp exp2 square reciprocal sin cos tan sinh cosh deg2rad rad2deg".split():
    each(name, getattr(np, name))
each("expm1", np.expm1, gradient=FLOORED)  # its gradient is the result plus 1
for name in "sqrt log log2 log10 log1p".split():
    each(name, getattr(np, name), POSITIVE)
each("rsqrt", lambda x: x**-0.5, POSITIVE)
each("asin", np.arcsin, UNIT)
each("acos", np.arccos, UNIT)
each("atan", np.arctan)
each("asinh", np.arcsinh)
each("acosh", np.arccosh, ABOVE_ONE)
each("atanh", np.arctanh, UNIT)
each("tanh", np.tanh, gradient=FLOORED)
each("sigmoid", special.expit, gradient=FLOORED)
# The slope is cos(pi x) / x - sinc(x) / x, and near 0 the two cancel.
each("sinc", np.sinc, gradient=FLOORED.with_terms(lambda values, wrt, incoming: abs(incoming / values["x"])))
each("erf", special.erf)
each("erfc", special.erfc)
each("erfinv", special.erfinv, UNIT)
each("lgamma", special.gammaln, POSITIVE, tolerance=FLOORED)
# PyTorch's series for the slope has 10 digits, so it sets no standard for float64.
each(
    "digamma",
    special.digamma,
    x=[tensor("2 3", POSITIVE), tensor("3", Domain(-8.8, -8.6))],
    tolerance=FLOORED,
    dtypes=("float32", "float16", "bfloat16"),
)
each(
    "digamma",
    special.digamma,
    POSITIVE,
    "",
    tolerance=FLOORED,
    dtypes="float64",
    gradient=False,
    label="float64",
)
each("i0", special.i0)
each("special.expit", special.expit, gradient=FLOORED)
each("special.erf", special.erf)
each("special.entr", special.entr, POSITIVE, tolerance=FLOORED)
each("special.ndtr", special.ndtr, tolerance=FLOORED)
each(
    "special.log_ndtr",
    special.log_ndtr,
    tolerance=FLOORED,
    gradient=FLOORED.with_terms(log_ndtr_terms),
    dtypes=WIDE,
)
each("special.erfcx", special.erfcx, Domain(-2, 4), gradient=FLOORED, dtypes=WIDE)
each("special.i0e", special.i0e, gradient=FLOORED)
for name in "i1", "i1e":
    each(f"special.{name}", getattr(special, name), gradient=FLOORED, dtypes=WIDE)
for name in "isnan isinf isfinite isreal".split():
    each(name, getattr(np, name), x=ODD_VALUES, spellings="method")
for name in "isposinf isneginf".split():
    each(name, getattr(np, name), x=ODD_VALUES, spellings=KEEPS)
each("signbit", np.signbit, spellings=KEEPS)
each("logical_not", np.logical_not, x=mask("2 3"), spellings=KEEPS, dtypes="float32")

record(
    "torch.round",
    lambda x, *, decimals=0: np.round(x, decimals),
    x=X,
    decimals=[1, -1],
    spellings=EVERY,
)
record(
    "torch.logit",
    lambda x, eps=None: special.logit(x if eps is None else np.clip(x, eps, 1 - eps)),
    x=tensor("2 3", PROPER),
    eps=0.25,
    spellings=EVERY,
    tolerance=FLOORED,
)
for name in "torch.polygamma", "torch.special.polygamma":
    record(name, lambda n, x: special.polygamma(n, x), n=[2, 3], x=tensor("2 3", ABOVE_ONE), spellings="out")
record(
    "torch.mvlgamma",
    lambda x, p: special.multigammaln(x, p),
    x=tensor("2 3", ABOVE_ONE),
    p=[2, 3],
    spellings=EVERY,
    tolerance=FLOORED,
)
record(
    "torch.nan_to_num",
    lambda x, nan=0.0, posinf=None, neginf=None: np.nan_to_num(x, True, nan, posinf, neginf),
    x=ODD_VALUES,
    nan=0.5,
    posinf=7.0,
    neginf=-9.0,
    always="posinf neginf",
    spellings=EVERY,
    tolerance=EXACT,
)
for name in "torch.clamp", "torch.clip":
    record(
        name,
        lambda x, min=None, max=None: np.clip(x, min, max),
        x=X,
        min=[-0.25, None, tensor("3", Domain(-1, 0))],
        max=[0.5, tensor("3", Domain(0, 1))],
        always="min",
        refuses=lambda min, max: (
            (min is None and max is None) or (None not in (min, max) and type(min) is not type(max))
        ),
        spellings=EVERY,
        tolerance=EXACT,
    )
record(
    "torch.clamp",
    lambda x, min, max: np.clip(x, min, max),
    x=X,
    min=tensor("3", Domain(-1, 0)),
    max=tensor("3", Domain(0, 1)),
    label="between",
    dtypes="float32",
    tolerance=EXACT,
)
record("torch.clamp_min", lambda x, min: np.maximum(x, min), x=X, min=[0.25, ROW], spellings=EVERY)
record("torch.clamp_max", lambda x, max: np.minimum(x, max), x=X, max=[0.25, ROW], spellings=EVERY)


def divided(x, y, *, rounding_mode=None):
    return {None: np.positive, "floor": np.floor, "trunc": np.trunc}[rounding_mode](x / y)


OPERANDS = dict(x=X, y=[X, ROW, 1.5], spellings=EVERY)
record("torch.add", lambda x, y, *, alpha=1: x + alpha * y, alpha=-2.5, **OPERANDS)
record("torch.sub", lambda x, y, *, alpha=1: x - alpha * y, alpha=-2.5, **OPERANDS)
record("torch.rsub", lambda x, y, *, alpha=1: y - alpha * x, alpha=-2.5, **OPERANDS | dict(spellings=""))
record("torch.div", divided, rounding_mode=["floor", "trunc"], **OPERANDS)
for name, function in dict(mul=np.multiply, true_divide=np.divide, remainder=np.mod, fmod=np.fmod).items():
    paired(name, function, y=[X, ROW, 1.5])
paired("floor_divide", np.floor_divide, y=[X, 1.5], gradient=False)
paired("copysign", np.copysign, y=[X, ROW, -1.0], tolerance=EXACT)
for name in "maximum minimum fmax fmin".split():
    paired(name, getattr(np, name), KEEPS, tolerance=EXACT)
paired("atan2", np.arctan2)
paired("hypot", np.hypot)
paired("logaddexp", np.logaddexp, KEEPS, tolerance=FLOORED)
paired("logaddexp2", np.logaddexp2, KEEPS, tolerance=FLOORED)
paired("xlogy", special.xlogy, y=[tensor("2 3", POSITIVE), 1.5], tolerance=FLOORED)
paired("special.xlog1py", special.xlog1py, "out", y=[tensor("2 3", POSITIVE), 1.5])
paired("ldexp", lambda x, y: x * 2.0**y, y=[X, ROW])
for name in "lcm", "gcd":
    paired(name, getattr(np, name), x=INTEGERS, y=[INTEGERS, tensor("3", dtype="int64")], dtypes="float32")
BITS = dict(
    x=tensor("2 3", POSITIVE, dtype="int64"), y=[tensor("3", POSITIVE, dtype="int64"), 2], dtypes="float32"
)
for name in "bitwise_and bitwise_or bitwise_xor".split():
    paired(name, getattr(np, name), **BITS)
paired("bitwise_left_shift", np.left_shift, **BITS)
paired("bitwise_right_shift", np.right_shift, **BITS)
each("bitwise_not", np.invert, x=INTEGERS, dtypes="float32")
for name in "logical_and logical_or logical_xor".split():
    paired(name, getattr(np, name), KEEPS, x=mask("2 3"), y=[mask("2 3"), mask("3")], dtypes="float32")
COMPARISONS = dict(eq="equal", ne="not_equal", lt="less", le="less_equal", gt="greater", ge="greater_equal")
for name, function in COMPARISONS.items():
    paired(name, getattr(np, function), KEEPS, y=[X, ROW, 0.25])

POWERS = dict(x=tensor("2 3", POSITIVE), exponent=[tensor("2 3", Domain(-2, 2)), 2, -0.5])
record("torch.pow", lambda x, exponent: x**exponent, spellings=EVERY, **POWERS)
record(
    "torch.float_power",
    lambda x, exponent: x**exponent,
    result="float64",
    spellings=KEEPS,
    **POWERS,
)
record(
    "torch.heaviside",
    lambda x, values: np.heaviside(x, values),
    x=constant([[-1.5, 0.0, 2.0], [0.0, 3.0, -1.0]]),
    values=[X, ROW],
    spellings=EVERY,
    gradient=False,
    tolerance=EXACT,
)
record(
    "torch.lerp",
    lambda x, end, weight: x + weight * (end - x),
    x=X,
    end=[X, ROW],
    weight=[0.25, tensor("2 3", PROPER)],
    spellings=EVERY,
)
FUSED = dict(x=X, tensor1=X, tensor2=[X, ROW], value=-0.5, spellings=EVERY)
record("torch.addcmul", lambda x, tensor1, tensor2, *, value=1: x + value * tensor1 * tensor2, **FUSED)
record("torch.addcdiv", lambda x, tensor1, tensor2, *, value=1: x + value * tensor1 / tensor2, **FUSED)
record(
    "torch.where",
    lambda condition, x, other: np.where(condition, x, other),
    condition=[mask("2 3"), mask("3")],
    x=X,
    other=[X, ROW, 0.5],
    spellings="out",
    tolerance=EXACT,
)

NEAR = dict(
    x=constant([1.0, 2.0, np.nan, 0.0]),
    y=constant([1.0, 2.125, np.nan, 0.0625]),
    rtol=0.125,
    atol=0.25,
    spellings="method",
)
record(
    "torch.isclose",
    lambda x, y, rtol=1e-5, atol=1e-8, equal_nan=False: np.isclose(x, y, rtol, atol, equal_nan),
    **NEAR,
)
record(
    "torch.allclose",
    lambda x, y, rtol=1e-5, atol=1e-8, equal_nan=False: bool(np.allclose(x, y, rtol, atol, equal_nan)),
    **NEAR,
)
for symbol, function in {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}.items():
    record(f"x {symbol} y", (lambda f: lambda x, y: f(x, y))(function), x=X, y=[X, ROW, 1.5])
each("frexp", np.frexp, spellings="method", result=(None, "int32"))


def next_float32(x, y):
    """As a step from x, so that it has a slope."""
    return x + (np.nextafter(np.float32(x), np.float32(y)) - np.float32(x))


paired("nextafter", next_float32, KEEPS, dtypes="float32", tolerance=EXACT, gradient=FLOORED)
