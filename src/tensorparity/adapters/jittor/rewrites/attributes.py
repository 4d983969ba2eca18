"""What a tensor says of itself, and casts."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {"torch.is_tensor": jt.is_var, "torch.Tensor.long": jt.int64, "torch.Tensor.byte": jt.uint8}
TYPE_NAMES = dict(
    float32="Float", float64="Double", float16="Half", int32="Int", int64="Long", uint8="Byte", bool="Bool"
)


@rewrite("torch.Tensor.type")
def tensor_type(input: Any, dtype: Any = None) -> Any:
    if dtype is not None:
        return input.cast(dtype)
    return f"torch.{'cuda.' if jt.flags.use_cuda else ''}{TYPE_NAMES[str(input.dtype)]}Tensor"


@rewrite("torch.Tensor.item")
def item(input: Any) -> Any:
    return (input.int32() if input.dtype == "uint8" else input).item()


@rewrite("torch.Tensor.__bool__")
def truth(input: Any) -> bool:
    return bool(item(input))


@rewrite("torch.Tensor.bool")
def to_bool(input: Any) -> Any:
    return input.bool() | input.isnan() if input.dtype.is_float() else input.bool()


@rewrite("torch.Tensor.bfloat16")
def to_bfloat16(input: Any) -> Any:
    x = input.float32()
    kept = x.bfloat16().float32().detach()
    cut_off = (x - kept).detach()  # doubled, it carries when it is half a step or more
    step = (x + cut_off).bfloat16().float32().detach() - kept
    is_even_tie = (step == 2 * cut_off) & ((kept / step).round() % 2 == 0)
    return jt.ternary(x.isinf() | is_even_tie, x, x + cut_off).bfloat16()


@rewrite("torch.is_floating_point", "torch.Tensor.is_floating_point")
def is_floating_point(input: Any) -> bool:
    return "float" in str(input.dtype)


@rewrite("torch.is_complex", "torch.Tensor.is_complex")
def is_complex(input: Any) -> bool:
    return isinstance(input, jt.nn.ComplexNumber)


@rewrite("torch.Tensor.is_sparse")
def is_sparse(input: Any) -> bool:
    return isinstance(input, jt.sparse.SparseVar)


@rewrite("torch.Tensor.is_contiguous")
def is_contiguous(input: Any) -> bool:
    return isinstance(input, jt.Var)  # a Var has no strides: each is stored in row-major order


@rewrite("torch.Tensor.element_size")
def element_size(input: Any) -> int:
    return int(str(input.dtype).strip("abfilnotu") or 8) // 8


@rewrite("torch.finfo")
def finfo(dtype: Any) -> Any:
    name = getattr(dtype, "__name__", str(dtype))
    exponent, fraction = dict(float16=(15, 10), bfloat16=(127, 7), float32=(127, 23), float64=(1023, 52))[
        name
    ]
    largest = (2 - 2.0**-fraction) * 2.0**exponent
    return SimpleNamespace(min=-largest, max=largest, eps=2.0**-fraction, tiny=2.0 ** (1 - exponent))
