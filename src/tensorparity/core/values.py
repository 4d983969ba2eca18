"""Tensors as plain data, which every process and file can hold without a framework."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

FLOATS = ("float32", "float64", "float16")
INTEGERS = ("int32", "int64", "uint8")
NUMBERS = FLOATS + INTEGERS
ALL = (*NUMBERS, "bool")
DTYPES = (*ALL, "bfloat16", "int8", "int16", "complex64", "complex128")

MAX_ELEMENTS = 2**24
MAX_NESTING = 32


@dataclass(frozen=True, slots=True)
class Tensor:
    """One input or result.

    `dtype` is a framework tensor's dtype, or says what else this is: `numpy.float32`, `python.int`.
    A bfloat16 tensor is held as float32. `strided` asks for a non-contiguous layout.
    """

    array: Array
    dtype: str
    strided: bool = False


class FloatRange(NamedTuple):
    eps: float
    tiny: float  # the smallest normal number
    max: float


_LIMITS = {
    name: FloatRange(float(np.finfo(name).eps), float(np.finfo(name).tiny), float(np.finfo(name).max))
    for name in (*FLOATS, "complex64", "complex128")
} | {"bfloat16": FloatRange(2.0**-7, 2.0**-126, (2 - 2.0**-7) * 2.0**127)}
_WIDEST = {"f": np.float64, "c": np.complex128, "i": np.int64, "u": np.int64, "b": np.int64}
_STORAGE = {"bfloat16": "float32", "float": "float64", "int": "int64", "complex": "complex128"}


@functools.cache
def element_type(dtype: str) -> str:
    """`float32` for `numpy.float32`, and `float64` for `python.float`."""
    name = dtype.rpartition(".")[2]
    return name if name == "bfloat16" else _STORAGE.get(name, name)


@functools.cache
def is_inexact(dtype: str) -> bool:
    return element_type(dtype) in _LIMITS


def is_differentiable(dtype: str) -> bool:
    return dtype in ("float32", "float64", "float16", "bfloat16")


@functools.cache
def limits(dtype: str) -> FloatRange:
    return _LIMITS[element_type(dtype)]


def cast(values: Any, dtype: str) -> Array:
    """Round or wrap `values` to `dtype`."""
    name = element_type(dtype)
    array, storage = np.asarray(values), _STORAGE.get(name, name)
    if array.dtype != storage:
        with np.errstate(all="ignore"):
            array = array.astype(storage)
    if name != "bfloat16":
        return array
    bits = array.reshape(-1).view(np.uint32).astype(np.uint64)
    nearest_even = ((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000).astype(np.uint32)
    return np.where(np.isnan(array), array, nearest_even.view(np.float32).reshape(array.shape))


def widen(array: Array) -> Array:
    """The same numbers in the widest type of their kind."""
    return array.astype(_WIDEST.get(array.dtype.kind, array.dtype))


def tiled(pattern: Array, shape: tuple[int, ...]) -> Array:
    """`np.resize`, which is slow for a short pattern and a long result."""
    size = math.prod(shape)
    return (
        np.tile(pattern, -(-size // pattern.size))[:size].reshape(shape)
        if pattern.size
        else np.resize(pattern, shape)
    )


def cotangent(shape: tuple[int, ...], position: int) -> Array:
    """Signed, uneven weights for a function's `position`-th result. Each is exact in every float dtype."""
    index = np.arange(math.prod(shape)) + 7 * position
    return np.reshape(((index * 23 + 42) % 61 - 30.5) / 16, shape)
