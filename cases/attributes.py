"""What a tensor says of itself, and casts."""

from functools import partial

import numpy as np

from tensorparity import ALL, EXACT, FLOATS, INTEGERS, operation, python_result, rearranges, tensor

asks = partial(operation, x=tensor("m n"), dtypes=("float32",), classes=("ordinary", "empty", "invalid"))
TYPE_NAMES = dict(
    float32="Float", float64="Double", float16="Half", int32="Int", int64="Long", uint8="Byte", bool="Bool"
)

asks("x.shape", np.shape, zero_d=True)
asks("x.shape == (2, 3)", lambda x: x.shape == (2, 3), api="torch.Tensor.shape", name="Tensor.shape-equals")
asks("x.size()", np.shape, zero_d=True)
asks("x.size(dim)", lambda x, dim: x.shape[dim], dim=1, also=[dict(dim=-2)], name="Tensor.size-dim")
asks("x.dim()", np.ndim, zero_d=True)
asks("x.ndim", np.ndim, zero_d=True)
asks("x.numel()", np.size, zero_d=True)
asks("x.type()", lambda dtype: f"torch.{TYPE_NAMES[dtype]}Tensor", dtypes=ALL, needs="cpu")
asks("x.dtype == torch.float32", lambda dtype: dtype == "float32", api="torch.Tensor.dtype", dtypes=ALL)
asks("len(x)", len, api="torch.Tensor.__len__", invalid=[dict(x=tensor(""))])
asks("x.is_sparse", lambda: False)
asks("torch.is_tensor(x), torch.is_tensor([1.5])", lambda: (True, False), api="torch.is_tensor")
asks("x.is_contiguous()", lambda: True, classes=("ordinary",))

KINDS = dict(x=tensor("2"), dtypes=(*ALL, "bfloat16", "int8"), classes=("ordinary",))
asks("torch.is_floating_point(x)", lambda dtype: "float" in dtype, **KINDS, method=True)
asks(
    "torch.is_complex(x)",
    lambda dtype: "complex" in dtype,
    dtypes=("float32", "int64", "complex64"),
    method=True,
)
asks("x.element_size()", lambda dtype: np.dtype(dtype.replace("bfloat", "float")).itemsize, **KINDS)


def float_limits(dtype):
    if dtype == "bfloat16":  # float32's exponent, with 7 bits of fraction
        return -(2 - 2**-7) * 2.0**127, (2 - 2**-7) * 2.0**127, 2**-7, 2.0**-126
    return [float(getattr(np.finfo(dtype), name)) for name in ("min", "max", "eps", "tiny")]


limits = partial(asks, x=tensor("2"), tolerance=EXACT, gradient=False)
limits(
    "info = torch.finfo(x.dtype); info.min, info.max, info.eps, info.tiny",
    float_limits,
    api="torch.finfo",
    dtypes=(*FLOATS, "bfloat16"),
)
limits(
    "info = torch.iinfo(x.dtype); info.min, info.max",
    lambda dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max),
    api="torch.iinfo",
    dtypes=INTEGERS,
)

READS = dict(dtypes=ALL, dtype=python_result, tolerance=EXACT, gradient=False, zero_d=True)
operation("x.item()", lambda x: x.item(), x=tensor("1"), invalid=[dict(x=tensor("2"))], **READS)
operation("x.tolist()", lambda x: x.tolist(), x=tensor("m n"), **READS)
converts = partial(
    operation, x=tensor("1"), invalid=[dict(x=tensor("2"))], tolerance=EXACT, gradient=False, zero_d=True
)
converts(
    "bool(x)",
    lambda x: bool(x.item()),
    api="torch.Tensor.__bool__",
    dtypes=("float32", "int64", "uint8", "bool"),
)
converts(
    "float(x)",
    lambda x: float(x.item()),
    api="torch.Tensor.__float__",
    dtypes=("float32", "float64", "int32"),
)

# A float that no integer can hold has no defined cast, so those classes have no right answer to test.
CASTABLE = ("ordinary", "subnormal", "ties", "integer_extremes", "empty", "non_contiguous", "long")
casts = partial(rearranges, x=tensor("n"), elementwise=True, zero_d=True)
converts(
    "int(x)",
    lambda x: int(x.item()),
    api="torch.Tensor.__int__",
    dtypes=("float32", "int64"),
    classes=(*CASTABLE, "invalid"),
)
casts("x.long()", lambda x: x.astype(np.int64), dtype="int64", classes=CASTABLE)
casts("x.int()", lambda x: x.astype(np.int64), dtype="int32", classes=CASTABLE)
casts("x.float()", lambda x: x, dtype="float32")
casts("x.double()", lambda x: x, dtype="float64")
casts("x.bool()", lambda x: x != 0)
casts("x.half()", lambda x: x, dtype="float16", dtypes=("float32", "int64"))
casts("x.bfloat16()", lambda x: x, dtype="bfloat16", dtypes=("float32",))
casts("x.byte()", lambda x: x % 256, dtype="uint8", dtypes=("int64", "bool"))
rearranges(
    "x.type_as(y)",
    lambda x: x,
    x=tensor("n"),
    y=tensor("1", dtype="float64", edges=False, gradient=False),
    dtype="float64",
    dtypes=("float32", "int32"),
)
casts(
    "x.type(torch.float32)",
    lambda x: x,
    dtype="float32",
    dtypes=("float64", "int64"),
    name="Tensor.type-cast",
)
