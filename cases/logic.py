"""Logical and bitwise operations, and selection by a mask."""

from functools import partial

import numpy as np

from tensorparity import EXACT, NUMBERS, Domain, binary, mask, operation, tensor, unary

logical = partial(binary, dtypes=("bool", "float32"), tolerance=EXACT)
logical("torch.logical_and(x, y)", np.logical_and)
logical("torch.logical_or(x, y)", np.logical_or)
logical("torch.logical_xor(x, y)", np.logical_xor)
unary("torch.logical_not(x)", np.logical_not, dtypes=("bool", "float32"), tolerance=EXACT)


def invert(x, dtype):
    return 1 - x if dtype == "bool" else ~x


bitwise = partial(binary, dtypes=("bool", "int64", "uint8"), tolerance=EXACT)
bitwise("x & y", np.bitwise_and)
bitwise("x | y", np.bitwise_or)
bitwise("x ^ y", np.bitwise_xor)
bitwise("torch.bitwise_and(x, y)", np.bitwise_and)
bitwise("torch.bitwise_or(x, y)", np.bitwise_or)
bitwise("torch.bitwise_xor(x, y)", np.bitwise_xor)
unary("~x", invert, dtypes=("bool", "int64", "uint8"), tolerance=EXACT)
unary("torch.bitwise_not(x)", invert, dtypes=("bool", "int64"), tolerance=EXACT)

# PyTorch defines no shift by a negative count.
shifts = partial(binary, y_domain=Domain(0, 7, closed=True), dtypes=("int64", "uint8"), tolerance=EXACT)
shifts("x << y", np.left_shift)
shifts("x >> y", np.right_shift)

selects = partial(operation, condition=mask("n"), tolerance=EXACT)
selects(
    "torch.where(condition, x, y)",
    np.where,
    x=tensor("n"),
    y=tensor("n"),
    also=[dict(condition=mask("m 1"), y=tensor("m n")), dict(condition=mask("m 1"))],
    invalid=[dict(x=tensor("2"))],
    dtypes=NUMBERS,
    elementwise=True,
)
selects(
    "torch.where(condition, x, 0.1)",
    lambda condition, x: np.where(condition, x, 0.1),
    name="where-scalar",
    x=tensor("n"),
    dtypes=("float32", "float64", "int64"),
    elementwise=True,
)
selects(
    "torch.where(condition, 1, 0)",
    lambda condition: np.where(condition, 1, 0),
    name="where-scalars",
    dtypes=("int64",),
)
selects("torch.where(condition)", np.nonzero, name="where-indices", condition=mask("m n"), dtypes=("int64",))
selects(
    "x.where(condition, y)",
    lambda x, condition, y: np.where(condition, x, y),
    x=tensor("n"),
    y=tensor("n"),
    dtypes=("float32",),
    elementwise=True,
)
