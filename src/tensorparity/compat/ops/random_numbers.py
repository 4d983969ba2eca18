"""Random tensors."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import broadcast_shapes, cast, filled, number, result_type
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call, constant
from tensorparity.compat.ops.creation import Dtype, beside, dtype_or, finished, shape_from
from tensorparity.compat.ops.devices import device_of, placed
from tensorparity.compat.ops.generators import Generator, drawing_from, kernel
from tensorparity.compat.ops.limits import finfo, range_of
from tensorparity.compat.ops.memory_formats import laid_out

Draw = Callable[[Shape, dtypes.dtype, Generator | None], Tensor]


def _drawn(
    draw: Callable[..., Any], shape: Shape, dtype: dtypes.dtype, generator: Generator | None
) -> Tensor:
    """In float32 at least."""
    if not dtype.is_floating_point:
        raise NotImplementedError(f"these random numbers are floating ones, not {dtype}")
    dtype = dtypes.promote_types(dtype, dtypes.float32)
    if 0 in shape:
        return filled(shape, 0, dtype)
    with drawing_from(generator):
        result: Tensor = call(draw, shape, dtype.name, shape=shape)
    return result


def uniform(shape: Shape, dtype: dtypes.dtype, generator: Generator | None) -> Tensor:
    if dtype.is_complex:
        result: Tensor = torch.complex(*uniform((2, *shape), dtype.to_real(), generator))
        return result
    result = _drawn(kernel.uniform, shape, dtype, generator)
    if result._dtype is dtype:
        return result
    step = finfo(dtype).eps / 2  # rounding to the nearest could give 1
    return cast((result * (1 / step)).floor() * step, dtype)


def standard_normal(shape: Shape, dtype: dtypes.dtype, generator: Generator | None) -> Tensor:
    if dtype.is_complex:
        result: Tensor = torch.complex(
            *standard_normal((2, *shape), dtype.to_real(), generator) * math.sqrt(0.5)
        )
        return result
    return cast(_drawn(kernel.normal, shape, dtype, generator), dtype)


def exponential(shape: Shape, generator: Generator | None) -> Tensor:
    """In float64, and never 0."""
    result: Tensor = -(-uniform(shape, dtypes.float64, generator).clamp(min=1e-18)).log1p()
    return result


def _define_draws(name: str, draw: Draw) -> None:
    @api(name, out=True)
    def plain(
        *sizes: Any,
        size: Any = None,
        generator: Generator | None = None,
        dtype: Dtype = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        fresh = draw(shape_from(sizes, size), dtype_or(dtype), generator)
        return finished(fresh, layout, device, pin_memory, requires_grad)

    @api(f"{name}_like")
    def like(
        input: Tensor,
        *,
        generator: Generator | None = None,
        dtype: Dtype = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        fresh = laid_out(draw(input._shape, dtype_or(dtype, input._dtype), generator), memory_format, input)
        return finished(fresh, layout, beside(input, device), pin_memory, requires_grad)


_define_draws("rand", uniform)
_define_draws("randn", standard_normal)


def between(low: Any, high: Any, shape: Shape, dtype: dtypes.dtype, generator: Generator | None) -> Tensor:
    low, high = operator.index(low), operator.index(high)
    least, largest = (0, 1) if dtype is dtypes.bool_ else range_of(dtype)
    if low >= high:
        raise RuntimeError(f"there is no integer from {low} up to {high}")
    if low < least or high - 1 > largest:
        raise RuntimeError(f"the integers from {low} up to {high} do not fit {dtype}")
    if 0 in shape:
        return filled(shape, 0, dtype)
    with drawing_from(generator):
        drawn = _below(shape, min(high - low, 2**63))
        if high - low > 2**63:  # two halves, as int64 cannot count that far
            drawn = _below(shape, (high - low) // 2)
            return cast(drawn + low + drawn + _below(shape, 2), dtype)
    return cast(drawn + low if low else drawn, dtype)


def _below(shape: Shape, span: int) -> Tensor:
    if span < 2**31:
        drawn: Tensor = call(kernel.below, shape, span, shape=shape)
        return drawn
    drawn = _below(shape, 2**21)
    for _ in range(2):
        drawn = drawn * 2**21 + _below(shape, 2**21)
    return drawn if span == 2**63 else drawn % span


def _bounds(given: tuple[Any, ...], low: Any, high: Any) -> tuple[Any, ...]:
    bounds = (*given, *(() if high is None else (high,)))
    if not 1 <= len(bounds) <= (2 if low is None else 1):
        raise TypeError("give high, or low and high")
    return bounds if len(bounds) == 2 else (low or 0, *bounds)


@api("randint", out=True)
def randint(
    *args: Any,
    low: Any = None,
    high: Any = None,
    size: Any = None,
    generator: Generator | None = None,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    if size is None:
        if not args or not isinstance(args[-1], list | tuple):
            raise TypeError("randint takes its size as a tuple, after the bounds")
        args, size = args[:-1], args[-1]
    low, high = _bounds(args, low, high)
    fresh = between(low, high, shape_from((size,)), dtype_or(dtype, dtypes.int64), generator)
    return finished(fresh, layout, device, pin_memory, requires_grad)


@api("randint_like")
def randint_like(
    input: Tensor,
    *args: Any,
    low: Any = None,
    high: Any = None,
    generator: Generator | None = None,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    memory_format: Any = None,
) -> Tensor:
    low, high = _bounds(args, low, high)
    fresh = laid_out(
        between(low, high, input._shape, dtype_or(dtype, input._dtype), generator), memory_format, input
    )
    return finished(fresh, layout, beside(input, device), pin_memory, requires_grad)


@api("randperm", out=True)
def randperm(
    n: int,
    *,
    generator: Generator | None = None,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    (count,) = shape_from((n,))
    with drawing_from(generator):
        fresh = call(kernel.permutation, count) if count else filled((0,), 0, dtypes.int64)
    return finished(cast(fresh, dtype_or(dtype, dtypes.int64)), layout, device, pin_memory, requires_grad)


def _with_zero_gradient(fresh: Tensor, *parameters: Any) -> Tensor:
    for parameter in parameters:
        if isinstance(parameter, Tensor):
            fresh = views.joined_to_graph(fresh, parameter)
    return fresh


@api("normal", out=True)
def normal(
    mean: Any = 0.0,
    std: Any = 1.0,
    size: Any = None,
    *,
    generator: Generator | None = None,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    tensors = [value for value in (mean, std) if isinstance(value, Tensor)]
    if size is None and not tensors:
        raise TypeError("normal takes a size if mean and std are both numbers")
    if not (bool((std >= 0).all()) if isinstance(std, Tensor) else std >= 0):
        raise RuntimeError("normal expects std >= 0.0")
    if size is not None:
        fresh = standard_normal(shape_from((size,)), dtype_or(dtype), generator) * number(std) + number(mean)
        return finished(fresh, layout, device, pin_memory, requires_grad)
    shape = broadcast_shapes(*[tensor._shape for tensor in tensors])
    noise = placed(standard_normal(shape, result_type(*tensors), generator), device_of(tensors[0]))
    centre, width = (constant(value) if isinstance(value, Tensor) else value for value in (mean, std))
    return _with_zero_gradient(noise * width + centre, mean, std)


def coin_flips(chance: Any, like: Tensor, generator: Generator | None) -> Tensor:
    is_valid = (chance >= 0) & (chance <= 1)
    if not (is_valid.all() if isinstance(chance, Tensor) else is_valid):
        raise RuntimeError("bernoulli expects chances from 0 to 1")
    drawn = uniform(like._shape, dtypes.promote_types(like._dtype, dtypes.float32), generator)
    return cast(placed(drawn, device_of(like)) < chance, like._dtype)


@api("bernoulli", method=True, out=True)
def bernoulli(input: Tensor, p: float | None = None, *, generator: Generator | None = None) -> Tensor:
    if p is None and not input._dtype.is_floating_point:
        raise NotImplementedError(f"bernoulli takes floating chances, not {input._dtype}")
    return _with_zero_gradient(coin_flips(constant(input) if p is None else p, input, generator), input)


@api("multinomial", method=True, out=True)
def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator | None = None
) -> Tensor:
    if len(input._shape) not in (1, 2) or not input._dtype.is_floating_point:
        raise RuntimeError("multinomial takes a vector or a matrix of floating weights")
    if num_samples <= 0 or not input._shape[-1] or (not replacement and num_samples > input._shape[-1]):
        raise RuntimeError(f"cannot draw {num_samples} samples from {input._shape[-1]} weights")
    weights = cast(constant(input), dtypes.float64)
    totals = weights.sum(-1, keepdim=True)
    if (weights < 0).any() | ~(totals.isfinite() & (totals > 0)).all():
        raise RuntimeError("probability tensor contains either `inf`, `nan` or element < 0, or sums to 0")
    if replacement or num_samples == 1:
        ends = weights.cumsum(-1)
        drawn = uniform((*input._shape[:-1], num_samples), dtypes.float64, generator)
        chosen: Tensor = torch.searchsorted(
            ends, placed(drawn, device_of(input)) * ends[..., -1:], right=True
        )
    else:  # the heaviest tends to arrive first
        chosen = (weights / placed(exponential(input._shape, generator), device_of(input))).topk(num_samples)[
            1
        ]
    return chosen
