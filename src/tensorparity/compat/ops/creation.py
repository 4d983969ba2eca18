"""Tensors that are filled with one value or with a sequence."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core import dtypes, views
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.leaves import requires_grad_
from tensorparity.compat.core.operands import Number, cast, dtype_of_number, filled, integers, number
from tensorparity.compat.core.registry import api, export
from tensorparity.compat.core.tensor import Shape, Tensor, base, call
from tensorparity.compat.ops.devices import accept_hints, device_of, placed, strided
from tensorparity.compat.ops.limits import range_of
from tensorparity.compat.ops.memory_formats import laid_out

kernel = kernels("creation")
Dtype = dtypes.dtype | type | None
_OF_PYTHON = {bool: dtypes.bool_, int: dtypes.int64, float: dtypes.float64, complex: dtypes.complex128}


def dtype_or(dtype: Any, default: dtypes.dtype | None = None) -> dtypes.dtype:
    if isinstance(dtype, dtypes.dtype):
        return dtype
    if dtype is None:
        return default or dtypes.get_default_dtype()
    if not isinstance(dtype, type) or dtype not in _OF_PYTHON:
        raise TypeError(f"dtype must be a torch.dtype, not {dtype!r}")
    return _OF_PYTHON[dtype]


def shape_from(sizes: Sequence[Any], size: Any = None) -> Shape:
    """From `*sizes`, or from the keyword `size`."""
    if bool(sizes) == (size is not None):
        raise TypeError("give the size once, by position or as size=")
    shape = integers(sizes or (size,))
    if shape and min(shape) < 0:
        raise RuntimeError(f"a tensor cannot have a negative size: {list(shape)}")
    return shape


def fitted(value: Any, dtype: dtypes.dtype) -> Number:
    """A number as one of that dtype's kind. It must lie in its range."""
    given = number(value)
    if dtype is dtypes.bool_:
        return bool(given)
    if dtype.is_complex:
        return given
    least, largest = range_of(dtype)
    least = -largest if dtype is dtypes.uint8 and isinstance(given, int) else least
    if given.imag or not (
        least <= given.real <= largest or (dtype.is_floating_point and not cmath.isfinite(given))
    ):
        raise RuntimeError(f"the value {given} cannot be converted to {dtype} without overflow")
    if dtype.is_floating_point:
        return float(given.real)
    return int(given.real) % 256 if dtype is dtypes.uint8 else int(given.real)


def finished(fresh: Tensor, layout: Any, device: Any, pin_memory: Any, requires_grad: Any) -> Tensor:
    """Applies the keywords that all creation functions take."""
    if layout is not None and layout is not strided:
        raise not_supported(f"tensors with layout={layout}")
    if pin_memory:
        accept_hints(pin_memory=pin_memory)
    fresh = placed(fresh, device)
    return requires_grad_(fresh) if requires_grad else fresh


def beside(tensor: Tensor, device: Any) -> Any:
    return device_of(tensor) if device is None else device


@api("full", out=True)
def full(
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    chosen = dtype_of_number(fill_value) if dtype is None else dtype_or(dtype)
    fresh = filled(shape_from((size,)), fitted(fill_value, chosen), chosen)
    return finished(fresh, layout, device, pin_memory, requires_grad)


@api("full_like")
def full_like(
    input: Tensor,
    fill_value: Any,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    memory_format: Any = None,
) -> Tensor:
    chosen = dtype_or(dtype, input._dtype)
    fresh = laid_out(filled(input._shape, fitted(fill_value, chosen), chosen), memory_format, input)
    return finished(fresh, layout, beside(input, device), pin_memory, requires_grad)


@export("Tensor.new_full")
def new_full(
    self: Tensor,
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: Dtype = None,
    device: Any = None,
    requires_grad: bool = False,
    layout: Any = None,
    pin_memory: bool = False,
) -> Tensor:
    chosen = dtype_or(dtype, self._dtype)
    fresh = filled(shape_from((size,)), fitted(fill_value, chosen), chosen)
    return finished(fresh, layout, beside(self, device), pin_memory, requires_grad)


def _define_fills(name: str, value: int) -> None:
    @api(name, out=True)
    def plain(
        *sizes: Any,
        size: Any = None,
        dtype: Dtype = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        fresh = laid_out(filled(shape_from(sizes, size), value, dtype_or(dtype)), memory_format)
        return finished(fresh, layout, device, pin_memory, requires_grad)

    @api(f"{name}_like")
    def like(
        input: Tensor,
        *,
        dtype: Dtype = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        fresh = laid_out(filled(input._shape, value, dtype_or(dtype, input._dtype)), memory_format, input)
        return finished(fresh, layout, beside(input, device), pin_memory, requires_grad)

    @export(f"Tensor.new_{name}")
    def new(
        self: Tensor,
        *sizes: Any,
        size: Any = None,
        dtype: Dtype = None,
        device: Any = None,
        requires_grad: bool = False,
        layout: Any = None,
        pin_memory: bool = False,
    ) -> Tensor:
        fresh = filled(shape_from(sizes, size), value, dtype_or(dtype, self._dtype))
        return finished(fresh, layout, beside(self, device), pin_memory, requires_grad)


_define_fills("zeros", 0)
_define_fills("ones", 1)
_define_fills("empty", 0)


@api("scalar_tensor")
def scalar_tensor(
    s: Any,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    fresh = filled((), fitted(s, dtype_or(dtype)), dtype_or(dtype))
    return finished(fresh, layout, device, pin_memory, requires_grad)


def counting(count: int, start: int = 0, step: int = 1) -> Tensor:
    """`count` integers, as int64."""
    result: Tensor = (
        call(base.arange, count)
        if (start, step) == (0, 1)
        else call(kernel.steps, count, start, step, "int64")
    )
    return result


@api("eye", out=True)
def eye(
    n: int,
    m: int | None = None,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    rows, columns = shape_from((n, n if m is None else m))
    fresh = cast(views.reshaped(counting(rows), (rows, 1)) == counting(columns), dtype_or(dtype))
    return finished(fresh, layout, device, pin_memory, requires_grad)


@api("arange", out=True)
def arange(
    start: Any = 0,
    end: Any = None,
    step: Any = 1,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    bounds: list[Any] = [number(value) for value in ((0, start, step) if end is None else (start, end, step))]
    is_whole = all(isinstance(value, int) for value in bounds)
    chosen = dtype_or(dtype, dtypes.int64 if is_whole else None)
    start, end, step = bounds
    if not step or not all(map(math.isfinite, bounds)) or (end - start) * step < 0:
        raise RuntimeError(f"a step of {step} does not lead from {start} to {end}")
    count = len(range(start, end, step)) if is_whole else math.ceil((end - start) / step)
    if is_whole or chosen.kind == dtypes.INTEGER:
        fresh = counting(count, int(start), int(step))
    else:
        fresh = call(kernel.steps, count, start, step, "float64")
    return finished(cast(fresh, chosen), layout, device, pin_memory, requires_grad)


def _evenly(start: Any, end: Any, steps: int) -> Tensor:
    """In float64. Each half is counted from its own end, so that both ends are exact."""
    (count,), first, last = shape_from((steps,)), number(start), number(end)
    if isinstance(first, complex) or isinstance(last, complex):
        raise not_supported("evenly spaced complex numbers")
    result: Tensor = call(kernel.evenly, count, float(first), float(last), (last - first) / max(count - 1, 1))
    return result


@api("linspace", out=True)
def linspace(
    start: Any,
    end: Any,
    steps: int,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    if dtype_or(dtype).kind == dtypes.INTEGER:
        start, end = int(start), int(end)
    return finished(
        cast(_evenly(start, end, steps), dtype_or(dtype)), layout, device, pin_memory, requires_grad
    )


@api("logspace", out=True)
def logspace(
    start: Any,
    end: Any,
    steps: int,
    base: float = 10.0,
    *,
    dtype: Dtype = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    fresh = cast(filled((), base, dtypes.float64) ** _evenly(start, end, steps), dtype_or(dtype))
    return finished(fresh, layout, device, pin_memory, requires_grad)
