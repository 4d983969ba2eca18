"""Arithmetic operators: with broadcasting, with Python numbers, reflected and in place."""

from functools import partial

import numpy as np

from tensorparity import ALL, DIVISOR, NUMBERS, POSITIVE, ROUNDED, SCALED, binary, operation, tensor, unary
from tensorparity.case.cancellation import whole_quotient

binary("x + y", np.add, dtypes=(*ALL, "bfloat16", "int8", "complex64"), tolerance=ROUNDED)
binary("x - y", np.subtract, dtypes=NUMBERS, tolerance=ROUNDED)
binary("x * y", np.multiply, dtypes=(*ALL, "bfloat16"), tolerance=ROUNDED)
binary("x / y", np.divide, dtypes=NUMBERS, tolerance=ROUNDED)
binary("x // y", np.floor_divide, y_domain=DIVISOR, dtypes=("int32", "uint8"), tolerance=ROUNDED)
# torch.div(rounding_mode="floor") takes the same operation through the edge values.
binary(
    "x // y",
    np.floor_divide,
    name="Tensor.__floordiv__-floats",
    dtypes=("float32",),
    classes=("ordinary",),
    tolerance=ROUNDED,
    gradient=False,
)
binary(
    "x % y",
    np.remainder,
    y_domain=DIVISOR,
    dtypes=("float32", "int64"),
    gradient=SCALED.with_terms(whole_quotient),
)
binary("x ** y", lambda x, y: x**y, domain=POSITIVE, dtypes=("float32",))

with_number = partial(unary, dtypes=NUMBERS, tolerance=ROUNDED)
with_number("x + 3", lambda x: x + 3, name="Tensor.__add__-scalar")
with_number("x * 0.5", lambda x: x * 0.5, name="Tensor.__mul__-scalar")
with_number("x / 3", lambda x: x / 3, name="Tensor.__truediv__-scalar", dtypes=("float32", "int64"))
with_number("x ** 2", np.square, name="Tensor.__pow__-scalar")
with_number("x % 3", lambda x: x % 3, name="Tensor.__mod__-scalar", dtypes=("int64", "int32"))
with_number(
    "x // divisor",
    np.floor_divide,
    name="Tensor.__floordiv__-scalar",
    divisor=3,
    dtypes=("int64", "float32"),
    gradient=False,
)

reflected = partial(unary, dtypes=("float32", "int64"), tolerance=ROUNDED)
reflected("3 + x", lambda x: 3 + x, api="torch.Tensor.__radd__")
reflected("1 - x", lambda x: 1 - x, api="torch.Tensor.__rsub__", dtypes=NUMBERS)
reflected("3 * x", lambda x: 3 * x, api="torch.Tensor.__rmul__")
reflected("3 / x", lambda x: 3 / x, api="torch.Tensor.__rtruediv__")
unary("10000.0 ** x", lambda x: 10000.0**x, api="torch.Tensor.__rpow__", dtypes=("float32", "int64"))

# The write must show under the tensor's other name, and cannot change its shape.
in_place = partial(
    operation,
    x=tensor("m n"),
    y=tensor("n"),
    invalid=[dict(x=tensor("2 1"), y=tensor("3"))],
    dtypes=("float32",),
    classes=("ordinary", "non_contiguous", "invalid"),
    tolerance=ROUNDED,
    writes=True,
    aspect="aliasing",
)
in_place("alias = x; x += y; alias", np.add, api="torch.Tensor.__iadd__")
in_place("alias = x; x -= y; alias", np.subtract, api="torch.Tensor.__isub__")
in_place("alias = x; x *= y; alias", np.multiply, api="torch.Tensor.__imul__")
in_place("alias = x; x /= y; alias", np.divide, api="torch.Tensor.__itruediv__")
