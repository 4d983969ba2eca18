"""Trigonometric, hyperbolic and special functions."""

from functools import partial

import numpy as np
from scipy import special

from tensorparity import FLOORED, POSITIVE, ROUNDED, UNIT, Domain, unary

single = partial(unary, dtypes=("float32",))
FRACTION = Domain(0, 1)

unary("torch.sin(x)", np.sin, dtypes=("float32", "float64", "int64"))
unary("torch.cos(x)", np.cos, dtypes=("float32", "float64"))
single("torch.tan(x)", np.tan)
single("torch.asin(x)", np.arcsin, domain=UNIT)
single("torch.acos(x)", np.arccos, domain=UNIT)
single("torch.atan(x)", np.arctan, dtypes=("float32", "int32"))
single("torch.deg2rad(x)", np.deg2rad, tolerance=ROUNDED)
single("torch.rad2deg(x)", np.rad2deg, tolerance=ROUNDED)

single("torch.sinh(x)", np.sinh)
single("torch.cosh(x)", np.cosh)
single("torch.asinh(x)", np.arcsinh)
single("torch.acosh(x)", np.arccosh, domain=Domain(1, 8))
single("torch.atanh(x)", np.arctanh, domain=UNIT)


def logit(x, eps):
    return special.logit(np.clip(x, eps, 1 - eps))


single("torch.erf(x)", special.erf, dtypes=("float32", "float64"))
single("torch.erfinv(x)", special.erfinv, domain=UNIT)
single("torch.lgamma(x)", lambda x: special.gammaln(np.where(np.isinf(x), np.inf, x)), domain=POSITIVE)
single("torch.digamma(x)", special.digamma, domain=POSITIVE)
single("torch.logit(x)", special.logit, domain=FRACTION)
single("torch.logit(x, eps=0.125)", lambda x: logit(x, 0.125), domain=FRACTION)
single("torch.special.expit(x)", special.expit, gradient=FLOORED)
single("torch.special.erf(x)", special.erf)
