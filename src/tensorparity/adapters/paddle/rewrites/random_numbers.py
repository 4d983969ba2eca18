"""Random tensors."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

RENAMES = {"torch.Tensor.bernoulli": paddle.bernoulli}


@rewrite("torch.randint")
def randint(*bounds: Any, size: Any = None, dtype: Any = None) -> Any:
    *limits, size = bounds if size is None else (*bounds, size)
    low, high = [0, *limits][-2:]
    if low >= -(2**31) and high < 2**31:
        return paddle.randint(low, high, size).astype(dtype or "int64")
    return ((paddle.rand(size, dtype="float64") * (high - low)).astype("int64") + low).astype(
        dtype or "int64"
    )
