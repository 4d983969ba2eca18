"""How a case describes its tensors."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.core.errors import unknown
from tensorparity.core.values import DTYPES, MAX_ELEMENTS, Array, Tensor, cast

_AXIS = re.compile(r"(?:(\d+)\*)?([a-z]+)(?:\+(\d+))?|(\d+)")


@dataclass(frozen=True)
class Domain:
    """The ordinary values of an input.

    Edge values outside it are still tried (the log of -1 has an answer), unless it is `closed`.
    """

    low: float = -8.0
    high: float = 8.0
    nonzero_integers: bool = False
    closed: bool = False

    def admits(self, value: Any) -> bool:
        if self.nonzero_integers and isinstance(value, int) and value == 0:
            return False
        return not self.closed or bool(self.low <= value <= self.high)


ANY = Domain()
POSITIVE = Domain(low=0.0)
DIVISOR = Domain(nonzero_integers=True)
UNIT = Domain(-1.0, 1.0)
PROBABILITY = Domain(0.0, 1.0, closed=True)


@dataclass(frozen=True)
class TensorSpec:
    axes: tuple[str, ...]
    domain: Domain = ANY
    dtype: str | None = None  # None follows the dtype under test
    edges: bool = True
    gradient: bool = True
    numpy: bool = False
    then: Callable[[Array], Array] | None = None
    below: str | None = None  # set for indices
    distinct: bool = False
    values: tuple[Any, ...] | None = None  # set for constants

    @property
    def size_names(self) -> list[str]:
        axes = (*self.axes, self.below) if self.below else self.axes
        return [name for axis in axes if (name := _parse_axis(axis)[1])]

    def shape(self, sizes: Mapping[str, int]) -> tuple[int, ...]:
        return tuple(axis_size(axis, sizes) for axis in self.axes)

    def dtype_under(self, tested: str) -> str:
        return self.dtype or tested

    def build(self, values: Any, tested: str, strided: bool = False) -> Tensor:
        dtype = self.dtype_under(tested)
        return Tensor(cast(values, dtype), f"numpy.{dtype}" if self.numpy else dtype, strided)


def tensor(
    shape: str,
    domain: Domain = ANY,
    *,
    dtype: str | None = None,
    edges: bool = True,
    gradient: bool = True,
    then: Callable[[Array], Array] | None = None,
) -> TensorSpec:
    """A tensor whose axes are sizes like `"n 3 2*c h+2"`. A name stands for one size throughout a case.

    `then` turns ordinary values into structured ones (sorted, positive definite); such a tensor has no edges.
    """
    return TensorSpec(_axes(shape), domain, _dtype(dtype), edges and then is None, gradient, then=then)


def array(shape: str, domain: Domain = ANY) -> TensorSpec:
    """Like `tensor`, but the call receives a NumPy array."""
    return TensorSpec(_axes(shape), domain, gradient=False, numpy=True)


def mask(shape: str) -> TensorSpec:
    return TensorSpec(_axes(shape), dtype="bool", edges=False)


def indices(shape: str, *, below: str, distinct: bool = False) -> TensorSpec:
    """int64 indices into an axis of size `below`; `distinct` ones do not repeat along their last axis."""
    _parse_axis(below)
    return TensorSpec(_axes(shape), dtype="int64", edges=False, below=below, distinct=distinct)


def constant(values: Any, dtype: str | None = None) -> TensorSpec:
    """A tensor with these very values."""
    data = np.asarray(values)
    axes = _axes(" ".join(map(str, data.shape)))
    return TensorSpec(axes, dtype=_dtype(dtype), edges=False, values=tuple(data.ravel().tolist()))


def axis_size(axis: str, sizes: Mapping[str, int]) -> int:
    factor, name, offset = _parse_axis(axis)
    return offset + (factor * sizes[name] if name else 0)


@functools.cache
def _parse_axis(axis: str) -> tuple[int, str | None, int]:
    match = _AXIS.fullmatch(axis)
    if not match:
        raise ValueError(f"cannot read the axis {axis!r}: write it like 'n', '3', '2*n' or 'n+2'")
    return int(match[1] or 1), match[2], int(match[3] or match[4] or 0)


def _axes(shape: str) -> tuple[str, ...]:
    if not isinstance(shape, str):
        raise TypeError(f"a shape is text like 'n 3', not {shape!r}")
    axes = tuple(shape.split())
    if math.prod(offset + (factor * 4 if name else 0) for factor, name, offset in map(_parse_axis, axes)) > (
        MAX_ELEMENTS
    ):
        raise ValueError(f"the shape {shape!r} is past the limit of {MAX_ELEMENTS} elements")
    return axes


def _dtype(name: str | None) -> str | None:
    if name is not None and name not in DTYPES:
        raise ValueError(unknown("dtype", name, DTYPES))
    return name
