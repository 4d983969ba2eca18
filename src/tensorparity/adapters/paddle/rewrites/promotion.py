"""PyTorch's type promotion, which the other elementwise rewrites go through."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle

from tensorparity.adapters import rewrite

BY_WIDTH = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
NEITHER_FITS = {"uint8 int8": "int16", "float16 bfloat16": "float32", "float64 complex64": "complex128"}
WITH_KERNELS = {
    "float16": "float32",
    "bfloat16": "float32",
    "bool": "int32",
    "uint8": "int32",
    "int8": "int32",
}


def promote(first: str, second: str) -> str:
    first, second = sorted([first, second], key=BY_WIDTH.split().index)
    return NEITHER_FITS.get(f"{first} {second}", second)


def describe(operand: Any) -> tuple[int, int, str]:
    """An operand's kind (bool, integer, float, complex), its say (number, 0-d, tensor) and its dtype."""
    if isinstance(operand, paddle.Tensor):
        say, name = 1 + (operand.ndim > 0), str(operand.dtype).removeprefix("paddle.")
    else:
        say, name = 0, {bool: "bool", int: "int64", complex: "complex64"}.get(type(operand), "float32")
    return ("int" in name) + 2 * ("float" in name) + 3 * ("complex" in name), say, name


def common_dtype(*operands: Any) -> str:
    """A number or a 0-d tensor counts only if it is of a higher kind than the tensors."""
    described = [describe(operand) for operand in operands]
    return functools.reduce(promote, [name for _, say, name in described if say >= max(described)[1]])


@rewrite("torch.result_type")
def result_type(tensor1: Any, tensor2: Any) -> Any:
    return getattr(paddle, common_dtype(tensor1, tensor2))


def promoted(function: Callable[..., Any], *operands: Any, floating: bool = False) -> Any:
    """Call `function` in PyTorch's common dtype, or in a wider one where Paddle has no kernels for that."""
    if not all(isinstance(operand, (paddle.Tensor, int, float, complex)) for operand in operands):
        return function(*operands)
    dtype = common_dtype(*operands, 1.0 if floating else True)
    wide = WITH_KERNELS.get(dtype, dtype)

    def convert(operand: Any) -> Any:
        if isinstance(operand, paddle.Tensor):
            return operand if describe(operand)[2] == wide else operand.astype(wide)
        # Paddle passes a number through a double, which cannot hold every int64.
        return paddle.to_tensor(operand, wide) if "int" in wide else operand

    result = function(*map(convert, operands))
    return result.astype(dtype) if describe(result)[2] == wide != dtype else result


def in_double(function: Callable[..., Any], *operands: Any) -> Any:
    """Call `function` on float64 tensors, whose range holds the square of any float32."""
    wide = [v.astype("float64") if isinstance(v, paddle.Tensor) else v for v in operands]
    return function(*wide).astype(common_dtype(*operands, 1.0))
