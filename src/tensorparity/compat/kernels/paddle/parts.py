"""Slices of a tensor, and tensors side by side."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity.compat.kernels.paddle.base import Shape, custom, for_every_dtype, overwritten, reshape
from tensorparity.compat.kernels.paddle.slopes import is_recorded, with_rule

Ranges = tuple[range, ...]
_LARGE = 2**15


def _slices(ranges: Ranges) -> tuple[slice, ...]:
    return tuple([slice(part.start, part.stop, part.step) for part in ranges])


@for_every_dtype
def get_slice(x: Any, ranges: Ranges, shape: Shape) -> Any:
    if 0 in shape or tuple(map(len, ranges)) == tuple(x.shape):
        return reshape(x, shape)
    # Paddle's own gradient is slow, and with a step it cannot be differentiated again.
    if is_recorded(x) and (x.size >= _LARGE or any(part.step > 1 for part in ranges)):
        whole, kept = x.shape, list(map(len, ranges))
        return with_rule(
            x, get_slice(x.detach(), ranges, shape), lambda g: _among_zeros(g.reshape(kept), whole, ranges)
        )
    part = x[_slices(ranges)]
    return part if tuple(part.shape) == shape else part.reshape(list(shape))


def _among_zeros(part: Any, whole: Shape, ranges: Ranges) -> Any:
    kept = tuple(part.shape)
    result = write_slice(paddle.zeros(whole, part.dtype), ranges, part)
    return with_rule(part, result, lambda g: own_copy(get_slice(g, ranges, kept)))


@for_every_dtype
def put_slice(x: Any, ranges: Ranges, value: Any) -> Any:
    if (kept := tuple(value.shape)) == tuple(x.shape):
        return overwritten(x, value)
    result = write_slice(own_copy(x.detach()), ranges, value)
    if not (is_recorded(x) or is_recorded(value)):
        return result

    def rule(incoming: list[Any]) -> list[Any]:
        (gradient,) = incoming
        return [
            put_slice(gradient, ranges, paddle.zeros(kept, gradient.dtype)),
            get_slice(gradient, ranges, kept),
        ]

    return custom([x, value], [result], rule)[0]


def own_copy(x: Any) -> Any:
    """In memory that nothing else uses."""
    return x.clone() if x.is_contiguous() else x.contiguous().clone()


def write_slice(x: Any, ranges: Ranges, value: Any) -> Any:
    """Uses up `x`, which must be an `own_copy`. Nothing is recorded."""
    x[_slices(ranges)] = value.detach().contiguous()
    return x


@for_every_dtype
def split(x: Any, at: int, sizes: Shape, squeezed: bool) -> tuple[Any, ...]:
    """Not `unstack`, whose gradient kills the process if a part is unused."""
    return tuple([part.squeeze(at) if squeezed else part for part in paddle.split(x, list(sizes), at)])


@for_every_dtype
def concat(parts: list[Any], at: int, shape: Shape) -> Any:
    return (paddle.concat if parts[0].ndim == len(shape) else paddle.stack)(parts, at)
