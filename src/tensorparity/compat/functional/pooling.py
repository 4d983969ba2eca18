"""Pooling. Each function is defined once for signals, images and volumes."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import cast, filled, from_array
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call
from tensorparity.compat.core.views import reshaped
from tensorparity.compat.functional.arguments import (
    as_batch,
    as_image,
    define_for_rank,
    like_input,
    per_axis,
    require_floating,
    require_indices,
    widened,
    zeros_from,
)
from tensorparity.compat.kernels.windows import Windows, sliding, spans_inside

kernel = kernels("pooling")


def _steps(rank: int, kernel_size: Any, stride: Any, padding: Any) -> tuple[Shape, Shape, Shape]:
    sizes = per_axis(kernel_size, rank, "kernel_size")
    strides = sizes if stride is None or np.size(stride) == 0 else per_axis(stride, rank, "stride")
    return sizes, strides, per_axis(padding, rank, "padding")


def _windows(x: Tensor, steps: tuple[Shape, Shape, Shape], dilation: Any, ceil_mode: bool) -> Windows:
    sizes, strides, padding = steps
    if any(2 * p > k for p, k in zip(padding, sizes, strict=True)):
        raise RuntimeError(f"the padding {list(padding)} is more than half of the kernel {list(sizes)}")
    dilation = as_image(per_axis(dilation, len(sizes), "dilation"))
    return sliding(
        x._shape[2:], as_image(sizes), as_image(strides), as_image(padding, 0), dilation, ceil_mode
    )


def _counts(x: Tensor, output_size: Any, rank: int) -> Shape:
    if isinstance(output_size, list | tuple):
        if len(output_size) != rank:
            raise RuntimeError(f"output_size must have {rank} elements, not {output_size}")
        pairs = zip(output_size, x._shape[-rank:], strict=True)
        output_size = [size if count is None else count for count, size in pairs]
    counts = per_axis(output_size, rank, "output_size")
    if min(counts) < 0:
        raise RuntimeError(f"output_size must not be negative, but is {output_size}")
    return as_image(counts)


def _maxima(function: Any, x: Tensor, counts: Shape, layout: Any) -> tuple[Tensor, Tensor]:
    shape = (*x._shape[:2], *counts)
    if 0 in shape:
        return zeros_from(shape, x), filled(shape, 0, dtypes.int64)
    wide = widened(x) if x._dtype.is_floating_point else cast(x, dtypes.float64)
    values, indices = call(function, wide, layout)
    return cast(values, x._dtype), indices


def _found(maxima: tuple[Tensor, Tensor], input: Tensor, rank: int, return_indices: bool) -> Any:
    values = like_input(maxima[0], input, rank)
    return (values, like_input(cast(maxima[1], dtypes.int64), input, rank)) if return_indices else values


def _max_pool(input: Tensor, steps: Any, dilation: Any, ceil_mode: bool, return_indices: bool) -> Any:
    rank = len(steps[0])
    x = as_batch(f"max_pool{rank}d", input, rank)
    windows = _windows(x, steps, dilation, bool(ceil_mode))
    if max(windows.dilation) > 1 and not all(map(all, spans_inside(windows))):
        raise RuntimeError("with this dilation, a window of the pool lies wholly in the padding")
    return _found(_maxima(kernel.max_pool, x, windows.counts, windows), input, rank, return_indices)


def _divisors(windows: Windows, count_include_pad: bool) -> Any:
    if count_include_pad:
        steps = zip(windows.kernel, windows.counts, windows.overhang(), strict=True)
        lengths = [[k] * (count - 1) + [k - max(over, 0)] for k, count, over in steps]
    else:
        lengths = [list(map(len, axis)) for axis in spans_inside(windows)]
    return functools.reduce(np.multiply.outer, map(np.array, lengths))


def _avg_pool(
    input: Tensor, steps: Any, ceil_mode: bool, count_include_pad: bool, divisor: int | None
) -> Tensor:
    rank = len(steps[0])
    x = as_batch(f"avg_pool{rank}d", input, rank)
    require_floating(f"avg_pool{rank}d", x)
    windows = _windows(x, steps, 1, bool(ceil_mode))
    if divisor == 0:
        raise RuntimeError("divisor_override must not be zero")
    if 0 in x._shape:
        return like_input(zeros_from((*x._shape[:2], *windows.counts), x), input, rank)
    output, volume = call(kernel.box_means, widened(x), windows), math.prod(windows.kernel)
    if divisor is not None:
        output = output * (volume / divisor)
    elif max(windows.overhang()) > 0 or (any(windows.padding) and not count_include_pad):
        output = output * from_array(volume / _divisors(windows, count_include_pad), output._dtype)
    return like_input(cast(output, x._dtype), input, rank)


def _unpool(input: Tensor, indices: Tensor, steps: Any, output_size: Any) -> Tensor:
    rank = len(steps[0])
    batch, counts = input._shape[:-rank], input._shape[-rank:]
    if len(batch) not in (1, 2) or indices._shape != input._shape:
        raise RuntimeError(f"cannot unpool {list(input._shape)} with indices of {list(indices._shape)}")
    usual = [(n - 1) * s + k - 2 * p for n, k, s, p in zip(counts, *steps, strict=True)]
    sizes = usual if output_size is None else list(output_size)[-rank:]
    if any(abs(size - near) >= s for size, near, s in zip(sizes, usual, steps[1], strict=True)):
        raise ValueError(f"output_size {sizes} is a stride or more away from {usual}")
    rows, area = (math.prod(batch), math.prod(counts)), math.prod(sizes)
    require_indices("an index of max_unpool", indices, area)
    output = filled((rows[0], area), 0, input._dtype).scatter(
        1, reshaped(indices, rows), reshaped(input, rows)
    )
    return reshaped(output, (*batch, *sizes))


def _define_pools(rank: int) -> None:
    def max_pool(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        return _max_pool(
            input, _steps(rank, kernel_size, stride, padding), dilation, ceil_mode, return_indices
        )

    def max_pool_with_indices(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        del return_indices  # PyTorch gives the indices either way
        return max_pool(input, kernel_size, stride, padding, dilation, ceil_mode, True)

    @api(f"max_pool{rank}d")
    def max_values(
        input: Tensor,
        kernel_size: Any,
        stride: Any = (),
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
    ) -> Any:
        return max_pool(input, kernel_size, stride, padding, dilation, ceil_mode)

    def adaptive_max_pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        x = as_batch(f"adaptive_max_pool{rank}d", input, rank)
        counts = _counts(x, output_size, rank)
        return _found(_maxima(kernel.adaptive_max_pool, x, counts, counts), input, rank, return_indices)

    def adaptive_max_pool_with_indices(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        del return_indices  # PyTorch gives the indices either way
        return adaptive_max_pool(input, output_size, True)

    def adaptive_avg_pool(input: Tensor, output_size: Any) -> Tensor:
        x = as_batch(f"adaptive_avg_pool{rank}d", input, rank)
        require_floating(f"adaptive_avg_pool{rank}d", x)
        shape = (*x._shape[:2], *_counts(x, output_size, rank))
        output = zeros_from(shape, x) if 0 in shape else call(kernel.adaptive_means, widened(x), shape[2:])
        return like_input(cast(output, x._dtype), input, rank)

    def avg_pool(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        steps = _steps(rank, kernel_size, stride, padding)
        return _avg_pool(input, steps, ceil_mode, count_include_pad, divisor_override)

    def lp_pool(
        input: Tensor, norm_type: float, kernel_size: Any, stride: Any = None, ceil_mode: bool = False
    ) -> Any:
        steps = _steps(rank, kernel_size, stride, 0)
        if math.isinf(norm_type):
            sign = math.copysign(1, norm_type)
            return _max_pool(input.abs() * sign, steps, 1, ceil_mode, False) * sign
        sums = _avg_pool(input**norm_type, steps, ceil_mode, True, None) * math.prod(steps[0])
        return sums.masked_fill(sums == 0, 0) ** (1 / norm_type)  # a window of zeros gets no gradient

    def max_unpool(
        input: Tensor,
        indices: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        output_size: Any = None,
    ) -> Tensor:
        return _unpool(input, indices, _steps(rank, kernel_size, stride, padding), output_size)

    define_for_rank(adaptive_avg_pool, rank, in_torch=rank == 1)
    function: Any
    for function in (
        *(max_pool, max_pool_with_indices, adaptive_max_pool, adaptive_max_pool_with_indices),
        *(lp_pool, max_unpool, *[avg_pool] * (rank > 1)),
    ):
        define_for_rank(function, rank)


for _rank in 1, 2, 3:
    _define_pools(_rank)


@api("nn.functional.avg_pool1d", "avg_pool1d")
def avg_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    return _avg_pool(input, _steps(1, kernel_size, stride, padding), ceil_mode, count_include_pad, None)
