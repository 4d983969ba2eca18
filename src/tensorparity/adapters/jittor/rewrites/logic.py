"""Logical and bitwise operations, and selection by a mask."""

from __future__ import annotations

import operator
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .comparison import ne
from .promotion import broadcast, promoted


@rewrite("torch.logical_and")
def logical_and(input: Any, other: Any) -> Any:
    return jt.logical_and(ne(input, 0), ne(other, 0))


@rewrite("torch.logical_or")
def logical_or(input: Any, other: Any) -> Any:
    return jt.logical_or(ne(input, 0), ne(other, 0))


@rewrite("torch.logical_xor")
def logical_xor(input: Any, other: Any) -> Any:
    return jt.logical_xor(ne(input, 0), ne(other, 0))


@rewrite("torch.logical_not")
def logical_not(input: Any) -> Any:
    return ne(input, 0).logical_not()


@rewrite("torch.Tensor.__and__", "torch.bitwise_and")
def bitwise_and(input: Any, other: Any) -> Any:
    return promoted(operator.and_, input, other)


@rewrite("torch.Tensor.__or__", "torch.bitwise_or")
def bitwise_or(input: Any, other: Any) -> Any:
    return promoted(operator.or_, input, other)


@rewrite("torch.Tensor.__xor__", "torch.bitwise_xor")
def bitwise_xor(input: Any, other: Any) -> Any:
    return promoted(operator.xor, input, other)


@rewrite("torch.Tensor.__invert__", "torch.bitwise_not", "torch.Tensor.bitwise_not")
def bitwise_not(input: Any) -> Any:
    return input.logical_not() if input.dtype == "bool" else input.bitwise_not()


@rewrite("torch.Tensor.__lshift__")
def shift_left(x: Any, y: Any) -> Any:
    return promoted(operator.lshift, x, y)


@rewrite("torch.Tensor.__rshift__")
def shift_right(x: Any, y: Any) -> Any:
    return promoted(operator.rshift, x, y)


@rewrite("torch.where")
def where(condition: Any, input: Any = None, other: Any = None) -> Any:
    if input is None:
        return tuple(index.int64() for index in jt.where(condition))
    if not isinstance(input, jt.Var) and not isinstance(other, jt.Var):
        input = jt.array(input, {bool: "bool", int: "int64"}.get(type(input), "float32"))
    return promoted(lambda x, y: jt.ternary(*broadcast(condition, x, y)), input, other)


@rewrite("torch.Tensor.where")
def where_method(input: Any, condition: Any, other: Any) -> Any:
    return where(condition, input, other)
