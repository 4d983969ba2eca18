"""PyTorch's type promotion, which the other elementwise rewrites go through."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

BY_WIDTH = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64"
NEITHER_FITS = {"uint8 int8": "int16", "float16 bfloat16": "float32"}


def promote(first: str, second: str) -> str:
    first, second = sorted([first, second], key=BY_WIDTH.split().index)
    return NEITHER_FITS.get(f"{first} {second}", second)


@rewrite("torch.result_type")
def common_dtype(*operands: Any) -> str:
    """A number counts only if it is of a higher kind (bool, integer, float) than the variables."""
    dtype = functools.reduce(promote, [str(v.dtype) for v in operands if isinstance(v, jt.Var)], "bool")
    if "float" not in dtype and any(isinstance(v, float) for v in operands):
        return "float32"
    return "int64" if dtype == "bool" and any(type(v) is int for v in operands) else dtype


def promoted(function: Callable[..., Any], *operands: Any, floating: bool = False) -> Any:
    """Call `function` in PyTorch's common dtype."""
    if not all(isinstance(operand, (jt.Var, int, float)) for operand in operands):
        return function(*operands)
    dtype = common_dtype(*operands, 1.0 if floating else True)
    wide = "int32" if dtype == "uint8" else dtype  # arithmetic on uint8 gives int8
    if dtype.endswith("float16") and (floating or not isinstance(operands[0], jt.Var)):
        wide = "float32"

    def convert(operand: Any) -> Any:
        if isinstance(operand, jt.Var):
            return operand if operand.dtype == wide else operand.cast(wide)
        return jt.array(operand, wide) if wide.endswith("64") else operand  # else it gets 32 bits

    result = function(*map(convert, operands))
    return result if str(result.dtype) in ("bool", dtype) else result.cast(dtype)


def strictly(function: Callable[..., Any], *operands: Any, floating: bool = False) -> Any:
    """Like `promoted`, in a kernel that keeps IEEE arithmetic. The default, -Ofast, does not."""
    with jt.flag_scope(compile_options={"FLAGS: -O2 ": 1}):
        result = promoted(function, *operands, floating=floating).stop_fuse()
    return result.clone()  # jt.grad dies where a variable with options feeds floor or round


def broadcast(*operands: Any) -> list[Any]:
    """Variables of one shape, which is all that `jt.ternary` handles reliably."""
    variables = [v if isinstance(v, jt.Var) else jt.array(v) for v in operands]
    widest = functools.reduce(lambda a, b: a.broadcast(b), variables)
    return [variable.broadcast(widest) for variable in variables]
