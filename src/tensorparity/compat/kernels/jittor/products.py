"""The matrix product, of operands that fit and are not empty."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.base import cast


def matmul(x: Any, y: Any) -> Any:
    if x.dtype in ("float16", "bfloat16") and not jt.flags.use_cuda:
        return cast(jt.matmul(x.float32(), y.float32()), str(x.dtype))
    product = jt.matmul(x, y)
    return product if product.dtype == x.dtype else product.cast(x.dtype)
