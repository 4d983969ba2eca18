"""Comparisons, and tests for special values."""

from functools import partial

import numpy as np

from tensorparity import ALL, EXACT, FLOATS, binary, constant, operation, tensor, unary

compares = partial(binary, dtypes=("float32", "int64"), tolerance=EXACT)
compares("x == y", np.equal, dtypes=ALL)
compares("x != y", np.not_equal)
compares("x < y", np.less, dtypes=ALL)
compares("x <= y", np.less_equal)
compares("x > y", np.greater)
compares("x >= y", np.greater_equal)
compares("torch.eq(x, y)", np.equal)
compares("torch.ne(x, y)", np.not_equal, dtypes=("float32",))

tests = partial(unary, dtypes=("float32", "int64"), tolerance=EXACT)
tests("torch.eq(x, 1.5)", lambda x: x == 1.5, name="eq-scalar")
tests("torch.ne(x, 0)", lambda x: x != 0, name="ne-scalar")
tests("torch.lt(x, 1.5)", lambda x: x < 1.5)
tests("torch.le(x, 1)", lambda x: x <= 1)
tests("torch.gt(x, 0)", lambda x: x > 0)
tests("torch.ge(x, 1.5)", lambda x: x >= 1.5)
tests("torch.isnan(x)", np.isnan, dtypes=(*FLOATS, "int64"))
tests("torch.isinf(x)", np.isinf, dtypes=FLOATS)
tests("torch.isfinite(x)", np.isfinite, dtypes=(*FLOATS, "int64"))

# On either side of the default tolerances, 1e-5 of y plus 1e-8.
JUST_CLOSE = dict(x=constant([100, 0]), y=constant([100.0009, 9e-9]))
JUST_APART = [dict(x=constant([100, 0]), y=constant(y)) for y in ([100.0011, 0], [100, 1.1e-8])]

compares("torch.isclose(x, y)", np.isclose, dtypes=("float32",), also=[JUST_CLOSE, *JUST_APART])
compares(
    "torch.isclose(x, y, rtol=0.25, atol=0.5, equal_nan=True)",
    partial(np.isclose, rtol=0.25, atol=0.5, equal_nan=True),
    name="isclose-tolerances",
    dtypes=("float32",),
)

whole = partial(operation, x=tensor("n"), y=tensor("n"), dtypes=("float32",), tolerance=EXACT, method=True)
whole("torch.allclose(x, y)", lambda x, y: bool(np.allclose(x, y)), also=[JUST_CLOSE, *JUST_APART])
whole(
    "torch.equal(x, y)",
    lambda x, y: bool(np.array_equal(x, y)),
    also=[JUST_CLOSE, dict(x=constant([1, 1]), y=constant([1])), dict(x=constant([1e-9]), y=constant([0]))],
)
