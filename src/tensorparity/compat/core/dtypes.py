"""PyTorch's dtypes, and its rules of promotion."""

from __future__ import annotations

import functools

from tensorparity.compat.core.framework import kernels

BOOLEAN, INTEGER, FLOATING, COMPLEX = range(4)


class dtype:
    __module__ = "torch"  # a checkpoint names it as PyTorch does

    def __init__(self, name: str, kind: int, itemsize: int) -> None:
        self.name, self.kind, self.itemsize = name, kind, itemsize
        self.is_floating_point, self.is_complex = kind == FLOATING, kind == COMPLEX
        self.is_signed = name not in ("bool", "uint8")
        # Where the framework has no complex tensors, a last axis of 2 holds the real and imaginary parts.
        self.is_paired = self.is_complex and not kernels("base").HAS_COMPLEX
        BY_NAME[name] = self

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    def __reduce__(self) -> str:
        return self.name

    def to_real(self) -> dtype:
        return {complex64: float32, complex128: float64}.get(self, self)

    def to_complex(self) -> dtype:
        return complex128 if self in (float64, complex128) else complex64


BY_NAME: dict[str, dtype] = {}  # narrowest first
bool_ = dtype("bool", BOOLEAN, 1)
uint8 = dtype("uint8", INTEGER, 1)
int8 = dtype("int8", INTEGER, 1)
int16 = dtype("int16", INTEGER, 2)
int32 = dtype("int32", INTEGER, 4)
int64 = dtype("int64", INTEGER, 8)
float16 = dtype("float16", FLOATING, 2)
bfloat16 = dtype("bfloat16", FLOATING, 2)
float32 = dtype("float32", FLOATING, 4)
float64 = dtype("float64", FLOATING, 8)
complex64 = dtype("complex64", COMPLEX, 8)
complex128 = dtype("complex128", COMPLEX, 16)

_NEITHER_FITS = {(uint8, int8): int16, (float16, bfloat16): float32, (float64, complex64): complex128}
_default = float32


@functools.cache
def promote_types(type1: dtype, type2: dtype) -> dtype:
    narrow, wide = sorted([type1, type2], key=list(BY_NAME.values()).index)
    return _NEITHER_FITS.get((narrow, wide), wide)


def get_default_dtype() -> dtype:
    return _default


def set_default_dtype(d: dtype) -> None:
    global _default
    if not (isinstance(d, dtype) and d.is_floating_point):
        raise TypeError(f"the default dtype must be a floating one, not {d!r}")
    _default = d
