"""Kernels written as loops, where Jittor's own operators mistake NaN or leave for NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jittor as jt

# Kernels are built with -Ofast, under which `x != x` and `isnan` are always false.
_HEADER = """
#include <cstring>
#ifdef JIT_cuda
#define ANYWHERE __host__ __device__ inline static
#else
#define ANYWHERE inline static
#endif
namespace {
ANYWHERE int bits_of(float x) { int bits; memcpy(&bits, &x, 4); return bits; }
ANYWHERE long long bits_of(double x) { long long bits; memcpy(&bits, &x, 8); return bits; }
ANYWHERE bool is_nan(float x) { return (bits_of(x) & 0x7fffffff) > 0x7f800000; }
ANYWHERE bool is_nan(double x) { return (bits_of(x) & 0x7fffffffffffffffLL) > 0x7ff0000000000000LL; }
template <class T> ANYWHERE bool is_nan(T) { return false; }
}
"""


def loop(
    body: str, over: tuple[str, str], inputs: list[Any], shape: Sequence[int], dtype: str, **sizes: str
) -> Any:
    """Runs `body` for each `i < rows` and `j < columns`, on either device. The result has no gradient.

    It reads `x0`, `x1`, ... and writes `y`. `over` and `sizes` are C++ expressions, so that other shapes
    need no other kernel.
    """
    parameters = [f"in{at}_type* __restrict__ x{at}" for at in range(len(inputs))]
    parameters += ["out0_type* __restrict__ y", *(f"long long {name}" for name in sizes)]
    arguments = [*(f"in{at}_p" for at in range(len(inputs))), "out0_p", *sizes.values()]
    source = f"""
        __inline_static__
        @python.jittor.auto_parallel(2)
        void kernel(int rows, int i, int columns, int j, {", ".join(parameters)}) {{ {body} }}
        kernel({over[0]}, 0, {over[1]}, 0, {", ".join(arguments)});
    """
    written = dict(cpu_header=_HEADER, cpu_src=source, cuda_header=_HEADER, cuda_src=source)
    return jt.code(list(shape), dtype, inputs, **written).stop_grad()
