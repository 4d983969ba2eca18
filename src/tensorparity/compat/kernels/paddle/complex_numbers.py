"""Between complex tensors and their parts."""

from __future__ import annotations

from typing import Any

import paddle


def part(z: Any, which: int) -> Any:
    return (paddle.imag if which else paddle.real)(z.contiguous())


def joined(real: Any, imag: Any) -> Any:
    return paddle.complex(real, imag)


def conjugate(z: Any) -> Any:
    return paddle.conj(z)
