"""How the functions of a network read their arguments."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, base, native
from tensorparity.compat.core.views import expanded, reshaped


def per_axis(value: Any, rank: int, name: str) -> Shape:
    if type(value) is int:
        return (value,) * rank
    is_many = isinstance(value, Iterable) and getattr(value, "ndim", None) != 0
    values = tuple(map(operator.index, value if is_many else [value]))
    if len(values) not in (1, rank):
        raise RuntimeError(f"{name} must be one integer or {rank} of them, not {value}")
    return values * (rank // len(values))


def widened(tensor: Any) -> Any:
    """Half precision is computed in float32, as in PyTorch. None passes through."""
    if tensor is None or tensor._dtype.itemsize != 2 or not tensor._dtype.is_floating_point:
        return tensor
    return cast(tensor, dtypes.float32)


def require_floating(function: str, tensor: Tensor) -> None:
    if not tensor._dtype.is_floating_point:
        raise RuntimeError(f"{function} needs a floating tensor, not {tensor._dtype}")


def require_one_dtype(function: str, first: Tensor, *others: Tensor | None) -> None:
    for other in others:
        if other is not None and other._dtype is not first._dtype:
            raise RuntimeError(
                f"{function} needs tensors of one dtype, not {first._dtype} and {other._dtype}"
            )


def require_indices(what: str, indices: Tensor, count: int, ignored: int | None = None) -> None:
    """Both frameworks would read outside the tensor. On the host, the check compiles and flushes nothing."""
    if indices._dtype.kind != dtypes.INTEGER:
        raise RuntimeError(f"{what} must be an integer, not {indices._dtype}")
    if 0 not in indices._shape:
        values = base.to_numpy(native(indices))
        wrong = values[((values < 0) | (values >= count)) & (values != ignored)]
        if wrong.size:
            raise IndexError(f"{what} is {wrong[0]}, outside 0..{count - 1}")


def require_shares(what: str, shares: Tensor) -> None:
    """Logits in place of probabilities would give a finite loss that means nothing."""
    values = base.to_numpy(native(shares))
    if not (values.min() >= 0 and values.max() <= 1):
        raise RuntimeError(f"{what} must lie between 0 and 1")


def as_batch(function: str, input: Tensor, rank: int) -> Tensor:
    """[batch, channel, *pixels], also from one sample, and with signals as images of one row."""
    shape = input._shape
    if len(shape) - rank not in (1, 2):
        raise RuntimeError(
            f"{function} needs {rank + 1} or {rank + 2} dimensions, not the shape {list(shape)}"
        )
    if 0 in shape[-rank:]:
        raise RuntimeError(f"{function} got an input with no pixels, of shape {list(shape)}")
    return with_shape(input, (*(1, *shape[:-rank])[-2:], *as_image(shape[-rank:])))


def like_input(output: Tensor, input: Tensor, rank: int) -> Tensor:
    """Undoes `as_batch`."""
    leading = output._shape[:2] if len(input._shape) == rank + 2 else output._shape[1:2]
    return with_shape(output, (*leading, *output._shape[-rank:]))


def as_image(values: Shape, first: int = 1) -> Shape:
    return (first, *values) if len(values) == 1 else values


def with_shape(tensor: Tensor, shape: Shape) -> Tensor:
    return tensor if tensor._shape == shape else reshaped(tensor, shape)


def zeros_from(shape: Shape, first: Tensor, *others: Tensor | None) -> Tensor:
    """The result where it is empty or a sum of nothing, which few kernels survive. Its gradients are 0."""
    result = filled(shape, 0, first._dtype)
    for tensor in (first, *others):
        if tensor is not None and tensor.requires_grad:
            result = result + expanded(cast(tensor.sum(), first._dtype), shape)
    return result


def define_for_rank(function: Callable[..., Any], rank: int, in_torch: bool = False) -> None:
    """`max_pool_with_indices` at rank 2 becomes `torch.nn.functional.max_pool2d_with_indices`."""
    stem, *suffix = function.__name__.partition("_with_")
    name = function.__name__ = function.__qualname__ = f"{stem}{rank}d{''.join(suffix)}"
    api(f"nn.functional.{name}", *[name] * in_torch)(function)
