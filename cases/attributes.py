"""What a tensor says of itself, and casts."""

from functools import partial

import numpy as np

from tensorparity import ALL, EXACT, operation, python_result, rearranges, tensor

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

READS = dict(dtypes=ALL, dtype=python_result, tolerance=EXACT, gradient=False, zero_d=True)
operation("x.item()", lambda x: x.item(), x=tensor("1"), invalid=[dict(x=tensor("2"))], **READS)
operation("x.tolist()", lambda x: x.tolist(), x=tensor("m n"), **READS)

# A float that no integer can hold has no defined cast, so those classes have no right answer to test.
CASTABLE = ("ordinary", "subnormal", "ties", "integer_extremes", "empty", "non_contiguous", "long")
casts = partial(rearranges, x=tensor("n"), elementwise=True, zero_d=True)
casts("x.long()", lambda x: x.astype(np.int64), dtype="int64", classes=CASTABLE)
casts("x.int()", lambda x: x.astype(np.int64), dtype="int32", classes=CASTABLE)
casts("x.float()", lambda x: x, dtype="float32")
casts("x.double()", lambda x: x, dtype="float64")
casts("x.bool()", lambda x: x != 0)
