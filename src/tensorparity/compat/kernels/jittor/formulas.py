"""Typed numbers, and elementwise kernels from a C++ expression for what Jittor's operators get wrong."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import base


def number(value: Any, like: Any) -> Any:
    """A variable with the dtype of `like`. Jittor would give a Python number 32 bits."""
    if isinstance(value, jt.Var):
        return value
    dtype = str(like.dtype)
    return jt.array(float(value)) if dtype == "float32" else base.full((), value, dtype)


def right(value: Any, like: Any) -> Any:
    """For the right of an operator, where a float beside float32 needs no variable."""
    return value if type(value) is float and like.dtype == "float32" else number(value, like)


def expanded(x: Any, shape: Any) -> Any:
    return x if tuple(x.shape) == tuple(shape) else base.broadcast_to(x, tuple(shape))


def select(condition: Any, x: Any, y: Any) -> Any:
    """One side may be a number. `jt.ternary` kills the process when it must broadcast to an empty shape."""
    return jt.ternary(condition, number(x, y).broadcast(condition), number(y, x).broadcast(condition))


@functools.cache
def _source(expression: str, steps: tuple[bool, ...]) -> str:
    places = range(len(steps))
    parameters = "".join(f"in{at}_type* __restrict__ p{at}, " for at in places)
    reads = "".join(f"auto {'xyz'[at]} = p{at}[{'i0' if steps[at] else '0'}]; " for at in places)
    return f"""
        __inline_static__
        @python.jittor.auto_parallel(1)
        void kernel(int n0, int i0, {parameters}out0_type* __restrict__ result) {{
            using namespace std;
            {reads}
            typedef decltype(x) T;
            {expression if "result[i0]" in expression else f"result[i0] = {expression};"}
        }}
        kernel(out0->num, 0, {"".join(f"in{at}_p, " for at in places)}out0_p);
    """


def evaluated(expression: str, operands: list[Any], dtype: Any) -> Any:
    """The expression calls its operands x, y and z, and their type T. The result has no gradient."""
    shape = operands[0].shape
    if any(value.shape != shape for value in operands):
        shape = functools.reduce(lambda first, second: first.broadcast(second), operands).shape
    if 0 in shape:
        return jt.empty(shape, dtype).stop_grad()
    steps = tuple(not at or value.numel() > 1 for at, value in enumerate(operands))
    inputs = [expanded(value, shape) if step else value for value, step in zip(operands, steps, strict=True)]
    source = _source(expression, steps)
    return jt.code(
        shape, dtype, inputs, cpu_header=_HEADER, cpu_src=source, cuda_header=_CUDA_HEADER, cuda_src=source
    ).stop_grad()


def fast(expression: str) -> Callable[..., Any]:
    """A kernel that the compiler may vectorise. All operands but the first may be numbers."""
    return lambda x, *others: evaluated(expression, [x, *(number(other, x) for other in others)], x.dtype)


def exact(expression: str) -> Callable[..., Any]:
    """A kernel that keeps IEEE arithmetic, which Jittor's -Ofast does not. It fuses with nothing."""

    def kernel(*operands: Any) -> Any:
        result = evaluated(expression, list(operands), operands[0].dtype)
        result.compile_options = {"FLAGS: -O3 -fno-math-errno ": 1}
        return result.clone()

    return kernel


def with_slope(x: Any, result: Any, slope: Callable[[Any], Any]) -> Any:
    """Keeps `x` alone for the gradient, where Jittor would write out every step of a formula."""
    if x.is_stop_grad() or not base.is_recording():
        return result
    return base.custom([x], [result], lambda incoming: [incoming[0] * slope(x)])[0]


def with_slope_of_result(x: Any, result: Any, slope: Callable[[Any], Any]) -> Any:
    return with_slope(x, result, lambda x: slope(with_slope_of_result(x, result, slope)))


# Under -Ofast only the bits of a float tell that it is not finite.
_HEADER = """
#include <cmath>
#include <cstring>
static inline int32_t bits(float x) { int32_t b; memcpy(&b, &x, 4); return b; }
static inline int64_t bits(double x) { int64_t b; memcpy(&b, &x, 8); return b; }
static inline int32_t past_infinity(float x) { return (bits(x) & 0x7fffffff) - 0x7f800000; }
static inline int64_t past_infinity(double x) { return (bits(x) & 0x7fffffffffffffff) - 0x7ff0000000000000; }
template <typename T> static inline T unless_nan(T x, T result) { return past_infinity(x) > 0 ? x : result; }
"""
_CUDA_HEADER = _HEADER.replace("static inline", "__device__ static inline")
