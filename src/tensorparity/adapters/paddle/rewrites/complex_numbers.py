"""Complex numbers."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

RENAMES = {
    "torch.Tensor.real": paddle.real,
    "torch.Tensor.imag": paddle.imag,
    "torch.conj_physical": paddle.conj,
}


@rewrite("torch.angle")
def angle(input: Any) -> Any:
    """The gradient divides by the squared size, which float64 can hold."""
    size = input.abs()
    return paddle.angle(input.astype("complex128" if input.is_complex() else "float64")).astype(size.dtype)
