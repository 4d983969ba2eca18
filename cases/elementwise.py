"""Functions of one tensor: signs, rounding, clamping, powers, exponentials and logarithms."""

from functools import partial

import numpy as np
from scipy import special

from tensorparity import ALL, EXACT, FLOATS, FLOORED, NUMBERS, POSITIVE, ROUNDED, Domain, tensor, unary

single = partial(unary, dtypes=("float32",))
exact = partial(unary, dtypes=("float32", "int64"), tolerance=EXACT)


def keeps_integers(rounding):
    return lambda x: x if x.dtype.kind == "i" else rounding(x)


exact("-x", np.negative, dtypes=NUMBERS)
exact("torch.neg(x)", np.negative)
exact("torch.abs(x)", np.abs, dtypes=NUMBERS)
exact("torch.sign(x)", lambda x: np.select([x > 0, x < 0], [1, -1]).astype(x.dtype))

exact("torch.round(x)", np.round, dtypes=NUMBERS)
exact("torch.floor(x)", keeps_integers(np.floor), dtypes=NUMBERS)
exact("torch.ceil(x)", keeps_integers(np.ceil))
exact("torch.trunc(x)", keeps_integers(np.trunc))
single("torch.frac(x)", lambda x: x - np.trunc(x), tolerance=EXACT)
single("torch.round(x, decimals=1)", lambda x: np.round(x, 1), tolerance=ROUNDED)

exact("torch.clamp(x, low, high)", np.clip, low=-1, high=2, also=[dict(low=2, high=-1)], inplace=True)
exact("torch.clamp(x, min=0)", lambda x: np.maximum(x, 0), dtypes=("float32", "float64", "float16", "int64"))
exact("torch.clamp(x, max=1.5)", lambda x: np.minimum(x, 1.5))
exact("torch.clamp(x, low)", np.maximum, name="clamp-tensor", low=tensor("n"), dtypes=("float32",))
single("torch.clip(x, -0.5, 3.0)", lambda x: np.clip(x, -0.5, 3), tolerance=EXACT)
single("torch.clamp_min(x, 0.5)", lambda x: np.maximum(x, 0.5), tolerance=EXACT)
single("torch.clamp_max(x, 0.5)", lambda x: np.minimum(x, 0.5), tolerance=EXACT)


def nan_to_num(x, dtype):
    return np.nan_to_num(x, posinf=np.finfo(dtype).max, neginf=np.finfo(dtype).min)


exact("torch.nan_to_num(x)", nan_to_num, dtypes=FLOATS)
single(
    "torch.nan_to_num(x, nan=1.0, posinf=2.0, neginf=0.0)",
    lambda x: np.nan_to_num(x, nan=1, posinf=2, neginf=0),
    name="nan_to_num-values",
    tolerance=EXACT,
)

unary("torch.sqrt(x)", np.sqrt, domain=POSITIVE, dtypes=ALL, tolerance=ROUNDED)
single("torch.rsqrt(x)", lambda x: 1 / np.sqrt(x), domain=POSITIVE, dtypes=("float32", "float64"))
single("torch.reciprocal(x)", lambda x: 1 / x, tolerance=ROUNDED)
single("torch.square(x)", np.square, dtypes=("float32", "int64"), tolerance=ROUNDED)

unary("torch.exp(x)", np.exp, dtypes=(*ALL, "bfloat16"))
single("torch.exp2(x)", np.exp2)
single("torch.expm1(x)", np.expm1, gradient=FLOORED)
unary("torch.log(x)", np.log, domain=POSITIVE, dtypes=ALL)
single("torch.log2(x)", np.log2, domain=POSITIVE)
single("torch.log10(x)", np.log10, domain=POSITIVE)
single("torch.log1p(x)", np.log1p, domain=Domain(-1, 8))
unary("torch.sigmoid(x)", special.expit, gradient=FLOORED)
unary("torch.tanh(x)", np.tanh, gradient=FLOORED)
