"""Padding."""

from __future__ import annotations

import operator
from typing import Any

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import filled, number
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor, call
from tensorparity.compat.core.views import sliced
from tensorparity.compat.functional.arguments import zeros_from

kernel = kernels("padding")
Widths = tuple[tuple[int, int], ...]  # before and after, for each axis


def _cropped(x: Tensor, widths: Widths) -> Tensor:
    """By the negative widths."""
    if min(map(min, widths)) >= 0:
        return x
    ends = [(max(-a, 0), size + min(b, 0)) for size, (a, b) in zip(x._shape, widths, strict=True)]
    if any(start > stop for start, stop in ends):
        raise RuntimeError(f"the padding removes more than the shape {list(x._shape)} holds")
    return sliced(x, tuple(range(*pair) for pair in ends))


def _grown(shape: Shape, widths: Widths) -> Shape:
    return tuple([size + a + b for size, (a, b) in zip(shape, widths, strict=True)])


def _constant(x: Tensor, widths: Widths, value: Any) -> Tensor:
    if 0 in x._shape:
        shape = _grown(x._shape, widths)
        return zeros_from(shape, x) + filled(shape, value, x._dtype)
    if x._dtype.is_complex:
        parts = _constant(x.real, widths, value.real), _constant(x.imag, widths, value.imag)
        joined: Tensor = torch.complex(*parts)
        return joined
    padded: Tensor = call(kernel.constant, x, widths, value)
    return padded


def _repeating(x: Tensor, widths: Widths, mode: str, rank: int) -> Tensor:
    if not 1 <= rank <= 3 or len(x._shape) - rank not in (1, 2):
        raise NotImplementedError(f"{mode} padding of {rank} axes cannot take the shape {list(x._shape)}")
    for size, pair in zip(x._shape[-rank:], widths[-rank:], strict=True):
        if not size or (mode != "replicate" and max(pair) > size - (mode == "reflect")):
            raise RuntimeError(f"{mode} padding of {list(pair)} is too wide for an axis of size {size}")
    if 0 in x._shape:
        return zeros_from(_grown(x._shape, widths), x)
    if x._dtype.is_complex:
        joined: Tensor = torch.complex(*[_repeating(part, widths, mode, rank) for part in (x.real, x.imag)])
        return joined
    padded: Tensor = call(kernel.repeating, x, widths[-rank:], mode)
    return padded


@api("nn.functional.pad")
def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = None) -> Tensor:
    flat = list(map(operator.index, pad))
    rank = len(flat) // 2
    if len(flat) % 2 or rank > len(input._shape):
        raise RuntimeError(f"pad needs pairs of widths for at most {len(input._shape)} axes, not {flat}")
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NotImplementedError(f"{mode!r} is not a padding mode")
    if mode != "constant" and value:
        raise RuntimeError(f"{mode} padding takes no value")
    if not any(flat):
        return input
    widths = ((0, 0),) * (len(input._shape) - rank) + tuple(zip(flat[::2], flat[1::2], strict=True))[::-1]
    added = tuple([(max(a, 0), max(b, 0)) for a, b in widths])
    if mode == "constant":
        return _constant(_cropped(input, widths), added, number(0 if value is None else value))
    if mode == "circular":
        return _repeating(_cropped(input, widths), added, mode, rank)
    return _cropped(_repeating(input, added, mode, rank), widths)
