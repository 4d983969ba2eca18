"""The dtype and the precision of a result whose operands differ in dtype, or are Python numbers."""

from functools import partial

import numpy as np

from tensorparity import EXACT, ROUNDED, operation, tensor, unary


def beside(fixed, **results):
    """`x` has the dtype `fixed`. `results` maps each dtype of `y` to that of the result."""
    return dict(x=tensor("n", dtype=fixed), y=tensor("n"), dtypes=tuple(results), dtype=results.get)


# A result's dtype does not depend on the values, and each operation meets the edge values in its own case.
mixed = partial(operation, elementwise=True, tolerance=ROUNDED, classes=("ordinary",))
mixed(
    "x * y",
    np.multiply,
    name="Tensor.__mul__-float32-with",
    **beside("float32", int64="float32", bool="float32", float64="float64", float16="float32"),
)
mixed(
    "x + y",
    np.add,
    name="Tensor.__add__-int32-with",
    **beside("int32", int64="int64", uint8="int32", bool="int32", float16="float16"),
)
mixed("x - y", np.subtract, name="Tensor.__sub__-uint8-with", **beside("uint8", int8="int16"))
mixed("x * y", np.multiply, name="Tensor.__mul__-float16-with", **beside("float16", bfloat16="float32"))
mixed("x / y", np.divide, name="Tensor.__truediv__-float32-with", **beside("float32", int64="float32"))
mixed("torch.maximum(x, y)", np.maximum, name="maximum-float32-with", **beside("float32", int64="float32"))
for symbol, relation in {"==": np.equal, "<": np.less, "<=": np.less_equal}.items():
    mixed(
        f"x {symbol} y", relation, name=f"{relation.__name__}-int64-with", **beside("int64", float32="bool")
    )
for symbol, relation in {">": np.greater, ">=": np.greater_equal}.items():
    mixed(f"x {symbol} y", relation, name=f"{relation.__name__}-int64-with", **beside("int64", int32="bool"))
mixed("x & y", np.bitwise_and, name="Tensor.__and__-bool-with", **beside("bool", int64="int64"))

unary(
    "x + large",
    np.add,
    name="Tensor.__add__-large-number",
    large=2**53 + 1,
    dtypes=("int64",),
    tolerance=EXACT,
)
unary(
    "x * 0.1", lambda x: x * 0.1, name="Tensor.__mul__-full-precision", dtypes=("float64",), tolerance=ROUNDED
)
unary("x + 1", lambda x: x + 1, name="Tensor.__add__-bool-and-number", dtypes=("bool",), dtype="int64")

operation(
    "str(torch.result_type(x, y)).split('.')[-1]",
    lambda dtype: {"int64": "float16", "float32": "float32", "bfloat16": "float32"}[dtype],
    api="torch.result_type",
    x=tensor("2", dtype="float16"),
    y=tensor("2"),
    dtypes=("float32", "int64", "bfloat16"),
    classes=("ordinary",),
)
