"""The range and the precision of each dtype."""

from __future__ import annotations

import functools
import math
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.registry import export

# The largest exponent, and the bits of the fraction.
_FORMATS = dict(float16=(15, 10), bfloat16=(127, 7), float32=(127, 23), float64=(1023, 52))


class _Info:
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value}' for name, value in vars(self).items())})"


@export("finfo")
class finfo(_Info):
    def __init__(self, type: Any = None) -> None:
        dtype = dtypes.get_default_dtype() if type is None else dtypes.float64 if type is float else type
        if not isinstance(dtype, dtypes.dtype) or dtype.kind < dtypes.FLOATING:
            raise TypeError(f"finfo takes a floating dtype, not {type!r}: use iinfo for integers")
        self.dtype, self.bits = dtype.to_real().name, 8 * dtype.itemsize
        exponent, fraction = _FORMATS[self.dtype]
        self.eps = 2.0**-fraction
        self.max = (2 - self.eps) * 2.0**exponent
        self.min = -self.max
        self.tiny = self.smallest_normal = 2.0 ** (1 - exponent)
        self.resolution = 10.0 ** -int(fraction * math.log10(2))


@export("iinfo")
class iinfo(_Info):
    def __init__(self, type: Any) -> None:
        dtype = dtypes.int64 if type is int else type
        if not isinstance(dtype, dtypes.dtype) or dtype.kind != dtypes.INTEGER:
            raise TypeError(f"iinfo takes an integer dtype, not {type!r}")
        self.dtype, self.bits = dtype.name, 8 * dtype.itemsize
        self.min = -(1 << self.bits - 1) if dtype.is_signed else 0
        self.max = self.min + (1 << self.bits) - 1


@functools.cache
def range_of(dtype: dtypes.dtype) -> tuple[float, float]:
    info = iinfo(dtype) if dtype.kind == dtypes.INTEGER else finfo(dtype)
    return info.min, info.max
