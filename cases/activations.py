"""Activations."""

import numpy as np
from scipy import special

from tensorparity import EXACT, FLOORED, NUMBERS, operation, tensor, unary


def relu(x):
    return np.maximum(x, 0)


def softmax(x, dim):
    return special.softmax(x, dim) if x.size else x


unary("torch.relu(x)", relu, dtypes=NUMBERS, tolerance=EXACT)
unary("F.relu(x)", relu, dtypes=NUMBERS, tolerance=EXACT)

ALONG_AN_AXIS = dict(
    x=tensor("m n"),
    dim=1,
    also=[dict(dim=0), dict(x=tensor("n"), dim=-1), dict(x=tensor("a n b"), dim=-2)],
    invalid=[dict(dim=2)],
    gradient=FLOORED,
)
operation("torch.softmax(x, dim)", softmax, method=True, **ALONG_AN_AXIS)
operation("F.softmax(x, dim=dim)", softmax, **ALONG_AN_AXIS)
operation(
    "F.softmax(x)",
    lambda x: softmax(x, 0 if x.ndim in (1, 3) else 1),
    x=tensor("m n"),
    also=[dict(x=tensor("a b n"))],
    gradient=FLOORED,
)
