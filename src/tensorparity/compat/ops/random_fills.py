"""Random numbers, written into a tensor."""

from __future__ import annotations

import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.operands import number
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, constant, write
from tensorparity.compat.ops.filling import spread
from tensorparity.compat.ops.generators import Generator
from tensorparity.compat.ops.limits import finfo, iinfo
from tensorparity.compat.ops.random_numbers import between, coin_flips, exponential, standard_normal, uniform


def _filled_with(tensor: Tensor, values: Tensor) -> Tensor:
    return write(tensor, spread(values, tensor._shape, tensor))


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise RuntimeError(what)


@export("Tensor.uniform_")
def uniform_(
    self: Tensor, low: Any = 0, /, to: Any = 1, *, generator: Generator | None = None, **named: Any
) -> Tensor:
    """The lower bound is called `from`, which Python does not allow."""
    start: Any = number(named.pop("from", low))
    if named:
        raise TypeError(f"uniform_() got an unexpected keyword argument {next(iter(named))!r}")
    _require(start <= (end := number(to)), f"uniform_ expects from <= to, not {start} and {to}")
    drawn = uniform(self._shape, self._dtype, generator)
    return _filled_with(self, drawn if (start, end) == (0, 1) else drawn * (end - start) + start)


@export("Tensor.normal_")
def normal_(self: Tensor, mean: Any = 0, std: Any = 1, *, generator: Generator | None = None) -> Tensor:
    mean, std = number(mean), number(std)
    _require(std >= 0, f"normal expects std >= 0.0, not {std}")
    drawn = standard_normal(self._shape, self._dtype, generator)
    return _filled_with(self, drawn if (mean, std) == (0, 1) else drawn * std + mean)


@export("Tensor.log_normal_")
def log_normal_(
    self: Tensor, mean: float = 1, std: float = 2, *, generator: Generator | None = None
) -> Tensor:
    _require(std > 0, f"log_normal_ expects std > 0.0, not {std}")
    return _filled_with(self, (standard_normal(self._shape, self._dtype, generator) * std + mean).exp())


@export("Tensor.exponential_")
def exponential_(self: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    _require(
        lambd > 0 and self._dtype.is_floating_point, "exponential_ expects a floating tensor and lambd > 0.0"
    )
    return _filled_with(self, exponential(self._shape, generator) * (1 / lambd))


@export("Tensor.cauchy_")
def cauchy_(
    self: Tensor, median: float = 0, sigma: float = 1, *, generator: Generator | None = None
) -> Tensor:
    _require(sigma > 0 and self._dtype.is_floating_point, "cauchy_ expects a floating tensor and sigma > 0.0")
    angles = (uniform(self._shape, dtypes.float64, generator) - 0.5) * math.pi
    return _filled_with(self, angles.tan() * sigma + median)


@export("Tensor.geometric_")
def geometric_(self: Tensor, p: float, *, generator: Generator | None = None) -> Tensor:
    _require(0 < p < 1, f"geometric_ expects p between 0 and 1, not {p}")
    return _filled_with(self, (exponential(self._shape, generator) * (-1 / math.log1p(-p))).ceil())


@export("Tensor.bernoulli_")
def bernoulli_(self: Tensor, p: Any = 0.5, *, generator: Generator | None = None) -> Tensor:
    return _filled_with(self, coin_flips(constant(p) if isinstance(p, Tensor) else p, self, generator))


@export("Tensor.random_")
def random_(
    self: Tensor, *bounds: int | None, to: int | None = None, generator: Generator | None = None
) -> Tensor:
    given = (*bounds, to) if to is not None else bounds or (None,)
    if len(given) > 2:
        raise TypeError("random_ takes two bounds at most")
    low, high = (0, *given)[-2:]
    if high is None:
        dtype = self._dtype
        high = (
            2
            if dtype is dtypes.bool_
            else int(iinfo(dtype).max if dtype.kind == dtypes.INTEGER else 2 / finfo(dtype).eps) + 1
        )
    return _filled_with(self, between(low, high, self._shape, self._dtype, generator))
