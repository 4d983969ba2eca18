"""The matrix product, of operands that fit and are not empty."""

from __future__ import annotations

from typing import Any

import paddle

_HALVES = (paddle.float16, paddle.bfloat16)
_TERMS_AT_ONCE = 2**22


def matmul(x: Any, y: Any) -> Any:
    if x.dtype in _HALVES and x.place.is_cpu_place():
        return matmul(x.astype("float32"), y.astype("float32")).astype(x.dtype)
    if not (x.is_floating_point() or x.is_complex()):
        return _of_integers(x.astype("int64"), y.astype("int64")).astype(x.dtype)
    if y.ndim > 2 and x.ndim > 2 and x.shape[:-2] != y.shape[:-2]:  # else the backward pass raises
        batch = paddle.broadcast_shape(x.shape[:-2], y.shape[:-2])
        x, y = (operand.expand([*batch, *operand.shape[-2:]]) for operand in (x, y))
    (x, flips_x), (y, flips_y) = _as_stored(x), _as_stored(y)
    return paddle.matmul(x, y, flips_x, flips_y)


def _as_stored(x: Any) -> tuple[Any, bool]:
    """Paddle would copy a transposed matrix, though the product can read it in place."""
    if x.ndim > 1 and not x.is_contiguous() and x.strides[-2] == 1:
        return paddle.transpose(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]), True
    return x, False


def _of_integers(x: Any, y: Any) -> Any:
    """Paddle's own goes through floats."""
    if y.ndim == 1:
        return (x * y).sum(-1)
    step = max(_TERMS_AT_ONCE * x.shape[-1] // (x.size * y.shape[-1]), 1)
    return sum(
        (x[..., at : at + step].unsqueeze(-1) * y[..., at : at + step, :].unsqueeze(-3)).sum(-2)
        for at in range(0, x.shape[-1], step)
    )
